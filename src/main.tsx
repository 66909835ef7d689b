import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './ui/theme.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { api } from './state/api.ts';
import { start } from './state/start.ts';
import { App } from './ui/App.tsx';

window.decodescope = api;

// A moment's wait usually saves drawing an empty page just before the run that fills it.
void Promise.race([start(), new Promise((resolve) => setTimeout(resolve, 500))]).then(() =>
  createRoot(document.getElementById('root')!).render(
    <StrictMode>
      <App />
    </StrictMode>,
  ),
);
