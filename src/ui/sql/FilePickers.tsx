import { FileUp, FolderOpen } from 'lucide-react';
import { type ChangeEvent, type ReactNode, useRef } from 'react';
import { openFiles } from '../../state/files.ts';
import { act } from '../../state/notice.ts';
import { Button } from '../common/Button.tsx';

function open({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
  const files = [...(input.files ?? [])];
  // So that choosing the same file again counts as a change.
  input.value = '';
  if (files.length > 0) void act(() => openFiles(files));
}

/** Buttons that open files or a whole folder, just as dropping them does. */
export function FilePickers(): ReactNode {
  const files = useRef<HTMLInputElement>(null);
  const folder = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={FileUp} onClick={() => files.current?.click()}>
        Open files
      </Button>
      <Button icon={FolderOpen} onClick={() => folder.current?.click()}>
        Folder
      </Button>
      <input ref={files} type="file" multiple hidden onChange={open} />
      <input ref={folder} type="file" hidden onChange={open} {...{ webkitdirectory: '' }} />
    </>
  );
}
