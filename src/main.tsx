import './ui/theme.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { api } from './state/api.ts';
import { start } from './state/start.ts';
import { App } from './ui/App.tsx';

window.decodescope = api;
void start();

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
