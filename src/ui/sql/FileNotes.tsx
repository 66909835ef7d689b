import type { ReactNode } from 'react';
import { useDatabases } from '../../state/sql-databases.ts';
import { Button } from '../common/Button.tsx';
import { Notice } from '../common/Notice.tsx';

const MAX_SHOWN = 5;

/** The file that is being opened, and what went wrong with the last ones. */
export function FileNotes(): ReactNode {
  const opening = useDatabases((state) => state.opening);
  const notes = useDatabases((state) => state.notes);
  const distinct = [...new Map(notes.map((note) => [note.text, note])).values()];
  const shown = distinct.sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad')).slice(0, MAX_SHOWN);
  return (
    <>
      {opening && <Notice>Opening {opening}…</Notice>}
      {shown.map(({ tone, text }) => (
        <Notice
          key={text}
          tone={tone}
          onDismiss={() => useDatabases.setState({ notes: notes.filter((note) => note.text !== text) })}
        >
          {text}
        </Notice>
      ))}
      {distinct.length > MAX_SHOWN && (
        <Button variant="quiet" onClick={() => useDatabases.setState({ notes: [] })}>
          Dismiss these and {distinct.length - MAX_SHOWN} more
        </Button>
      )}
    </>
  );
}
