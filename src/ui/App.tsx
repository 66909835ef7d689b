import type { ReactNode } from 'react';

/** The whole page. */
export function App(): ReactNode {
  return (
    <main>
      <h1>Decodescope</h1>
    </main>
  );
}
