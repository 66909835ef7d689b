import { expose } from 'comlink';
import { loadPyodide, type PyodideInterface } from 'pyodide';
import scriptUrl from 'pyodide/pyodide.asm.mjs?url';
import wasmUrl from 'pyodide/pyodide.asm.wasm?url';
import lockFileURL from 'pyodide/pyodide-lock.json?url';
import stdLibURL from 'pyodide/python_stdlib.zip?url';
import { createChecker } from './checker.ts';

async function load(): Promise<PyodideInterface> {
  const script = await import(/* @vite-ignore */ scriptUrl);
  // Pyodide finds its .wasm by name in this folder, so vite.config.ts keeps that name.
  const indexURL = new URL('.', new URL(wasmUrl, location.href)).href;
  return loadPyodide({ indexURL, lockFileURL, stdLibURL, createPyodideModule: script.default });
}

expose(createChecker(load));
