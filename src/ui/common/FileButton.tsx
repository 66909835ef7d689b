import { type ComponentProps, type ReactNode, useRef } from 'react';
import { Button } from './Button.tsx';

interface Props extends ComponentProps<typeof Button> {
  accept: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
}

/** A button that asks for files. The same file can be chosen twice running. */
export function FileButton({ accept, multiple = false, onFiles, ...button }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={() => input.current!.click()} />
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ currentTarget }) => {
          onFiles([...currentTarget.files!]);
          currentTarget.value = '';
        }}
      />
    </>
  );
}
