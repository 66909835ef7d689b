import { databaseFrom, TRAVEL } from '../sql/databases.ts';
import { expectTinyModel, loadByScript, loadTyped, openPicker, TINY, throughMirror as test } from './hub-page.ts';
import { expect } from './playground.ts';
import { openDatabase, score } from './sql-page.ts';

test.use({ python: false });

/** Runs these functions in each engine worker before its own code. */
async function prepareWorkers(page, ...scripts) {
  await page.context().route('**/assets/worker-*.js', async (route) => {
    const response = await route.fetch();
    const prelude = scripts.map((script) => `(${script})();\n`).join('');
    await route.fulfill({ response, body: prelude + (await response.text()) });
  });
}

function passAsHardware() {
  for (const [name, value] of Object.entries({
    isFallbackAdapter: false,
    architecture: 'test',
    description: 'Test GPU',
  }))
    Object.defineProperty(GPUAdapterInfo.prototype, name, { value });
}

function exposeDevice() {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (...options) {
    self.device = await requestDevice.apply(this, options);
    return self.device;
  };
}

function miscalculate() {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (shader) {
    return createShaderModule.call(this, { ...shader, code: shader.code.replaceAll('exp(', 'exp2(') });
  };
}

/** Only the shader for attention over 32 rows or more has this variable. */
function miscalculateLongPasses() {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function ({ code, ...shader }) {
    const spoilt = code.includes('qk_scores') ? code.replaceAll('exp(', 'exp2(') : code;
    return createShaderModule.call(this, { ...shader, code: spoilt });
  };
}

function shrinkLimits() {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (...options) {
    const device = await requestDevice.apply(this, options);
    Object.defineProperty(GPUSupportedLimits.prototype, 'maxBufferSize', { value: 8192 });
    return device;
  };
}

test('a GPU that miscalculates is passed over for the CPU, with the reason', async ({ page, ui }) => {
  await prepareWorkers(page, passAsHardware, miscalculate);
  await loadByScript(page);
  await expect(page.getByRole('banner')).toContainText('CPU: the GPU gave a wrong answer to a test calculation');
  await expect(ui.notice).toBeHidden();
  await expectTinyModel(page);
});

function refuseDevice() {
  GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException('No queue\nat a place', 'OperationError'));
}

test('a GPU that gives no device is passed over for the CPU, with the reason', async ({ page, ui: _ }) => {
  await prepareWorkers(page, passAsHardware, refuseDevice);
  await loadByScript(page);
  await expect(page.getByRole('banner')).toContainText('CPU: the GPU could not be opened (No queue)');
  await expectTinyModel(page);
});

function loseDeviceAtOnce() {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function (shader) {
    this.destroy();
    return createShaderModule.call(this, shader);
  };
}

test('a GPU that is lost during its check is passed over for the CPU, in few words', async ({ page, ui: _ }) => {
  await prepareWorkers(page, passAsHardware, loseDeviceAtOnce);
  await loadByScript(page);
  await expect(page.getByRole('banner')).toContainText('CPU: the GPU failed a test calculation (Failed to download');
  await expectTinyModel(page);
});

test("a model beyond the GPU's limits is refused before its weights are downloaded", async ({ page, ui, hub }) => {
  await prepareWorkers(page, shrinkLimits);
  const refusal = 'The GPU allows 0.007813 MiB a buffer, and this model needs 0.01172 MiB.';
  await expect(loadByScript(page, TINY, { backend: 'webgpu' })).rejects.toThrow(refusal);
  expect(hub.requests.join()).not.toContain('safetensors');
  await ui.button('Use the CPU').click();
  await expectTinyModel(page);
});

test('a GPU is taken if it is right, though it may be right only in short passes', async ({ page, ui }) => {
  await prepareWorkers(page, passAsHardware, miscalculateLongPasses);
  await loadByScript(page);
  await expect(page.getByRole('banner')).toContainText('WebGPU: Test GPU');
  await expectTinyModel(page, 'webgpu');
  await openPicker(page);
  await ui.button('Measure this device').click();
  const report = ui.region('This device').getByRole('status');
  await expect(report).toContainText(/Adapter: .*Test GPU.*Known answer: right only in passes of up to 31 rows/s, {
    timeout: 90_000,
  });
});

test('a device is measured for a bug report, which can be stopped and leaves the next answer as it was', async ({
  page,
  ui,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await loadByScript(page, TINY, { backend: 'wasm' });
  const request = { task: 'text', prompt: 'A secret', settings: { max_new_tokens: 8, speculation: false } };
  const answer = async () =>
    (await page.evaluate((given) => decodescope.generate(given), request)).attempts[0].tokenIds;
  const before = await answer();
  await ui.tab('Text').click();
  await ui.button('Step').click();
  await ui.expectLength(1);

  // The paused run has the model, so the measurement waits.
  await openPicker(page);
  await ui.button('Measure this device').click();
  await expect(ui.region('This device')).toContainText('Waiting for the run');
  await ui.button('Stop measuring').click();
  await ui.button('Close').click();
  await ui.button('Stop').click();

  await openPicker(page);
  await ui.button('Measure this device').click();
  await ui.button('Copy for a bug report').click();
  const report = await page.evaluate(() => navigator.clipboard.readText());
  expect(report).toMatch(
    /^Model: tiny\/model, int8\nBackend: CPU.*\nPrompt: [\d,.]+ tokens\/s.*\nAnswer: [\d,.]+ tokens\/s/s,
  );
  expect(report).toMatch(/Rows in a pass: +1 .* 32\nIts time in ms:( +[\d.]+){10}\nBrowser: .*Chrome/);
  expect(await answer()).toEqual(before);
});

test('without WebGPU the page says so, and uses the CPU', async ({ page, ui: _ }) => {
  await prepareWorkers(page, () => delete WorkerNavigator.prototype.gpu);
  await loadTyped(page, TINY);
  await expectTinyModel(page);
  await expect(page.getByRole('banner')).toContainText('CPU: this browser has no WebGPU');
});

/** Makes the worker do `strike` as it reports the third token of its next run. */
function strikeInMidRun(page, strike) {
  const worker = page.workers().findLast((candidate) => /\/worker-/.test(candidate.url()));
  return worker.evaluate(`{
    const { postMessage } = self;
    let steps = 0;
    self.postMessage = function (...message) {
      postMessage.apply(this, message);
      if (message[0]?.argumentList?.[1]?.value?.type === 'step' && ++steps === 3) (${strike})();
    };
  }`);
}

function exhaustMemory() {
  Float32Array.prototype.slice = () => new ArrayBuffer(2 ** 34);
}

for (const [event, backend, strike, words, wayOn] of [
  ['a destroyed GPU device', 'webgpu', () => self.device.destroy(), 'The GPU stopped working', 'Use the CPU'],
  ['a worker that dies without a word', 'wasm', () => self.close(), "The model's worker has died", 'Reload the model'],
  ['running out of memory', 'wasm', exhaustMemory, 'The model ran out of memory', 'Reload the model'],
]) {
  test(`${event} in mid-run loses no prompt, setting, database or run`, async ({ page, ui }) => {
    await prepareWorkers(page, exposeDevice);
    await loadByScript(page, TINY, { backend: 'wasm' });
    const { name: database } = await openDatabase(page, { 'travel.db': databaseFrom(TRAVEL) });
    await ui.tab('Text').click();
    await ui.button('Recommended').click();
    await ui.unfoldSettings();
    await ui.type('Token budget value', 12);
    await ui.slider('Presence').fill('1.5');
    await ui.field('Prompt').fill('Earlier');
    await ui.run();
    const earlier = await ui.texts();

    if (backend === 'webgpu') await loadByScript(page, TINY, { backend });
    await strikeInMidRun(page, strike);
    await ui.field('Prompt').fill('Interrupted');
    await ui.run();
    await expect(ui.notice).toContainText(words);
    await expect(ui.notice.getByRole('button', { name: 'Load SmolLM2-135M-Instruct' })).toBeVisible();
    await expect(ui.verdict).toContainText(words);
    const partial = await ui.texts();
    expect(partial.length).toBeGreaterThanOrEqual(3);
    expect(partial.length).toBeLessThan(12);
    await expect(ui.field('Prompt')).toHaveValue('Interrupted');
    await expect(ui.field('Presence value')).toHaveValue('1.5');
    const query = 'SELECT name FROM t';
    expect(await score(page, [{ database, pred: query, gold: query }])).toMatchObject([{ match: true }]);

    await ui.button(wayOn).click();
    await expect(page.getByRole('banner')).toContainText(/CPU: .*modelint8/);
    await ui.run();
    await ui.expectLength(12);

    await ui.tab('History').click();
    const runs = ui.region('History').getByRole('button', { name: /tokens/ });
    await expect(runs).toHaveText([/^Interrupted/, /^Interrupted/, /^Earlier/]);
    await runs.nth(1).click();
    await expect.poll(ui.texts).toEqual(partial);
    await runs.nth(2).click();
    await expect.poll(ui.texts).toEqual(earlier);
  });
}

test('a worker that hangs is given up two minutes after Stop', async ({ page, ui }) => {
  await loadByScript(page, TINY, { backend: 'wasm' });
  await strikeInMidRun(page, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
  await page.clock.install();
  await ui.button('Run').click();
  await ui.expectLength(3);
  await ui.button('Stop').click();
  await page.clock.fastForward('02:01');
  await expect(ui.notice).toContainText('it no longer answers');
  await expect(ui.button('Reload the model')).toBeVisible();
});
