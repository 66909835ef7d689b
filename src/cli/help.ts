import catalogue from '../../models/catalogue.json' with { type: 'json' };
import { EVALUATION_FILE_EXTENSION, RUN_FILE_EXTENSION } from '../formats/extensions.ts';
import { IS_CHECKOUT, MODELS_DIR } from '../platform/node/folders.ts';

export const DEFAULT_PORT = 4180;

/** How the command is typed. */
export const NAME: string = IS_CHECKOUT ? 'npm start --' : 'decodescope';

export const HELP = `Decodescope shows why a code model wrote what it wrote.

${NAME} [--port N]
    Serves the page on this machine.
    --port N            On 127.0.0.1 (default: ${DEFAULT_PORT}, or a free one if that is taken)

${NAME} fetch MODEL...
    Downloads models now, so that they load without a network.

${NAME} score FILE [GOLD_FILE] --databases DIR
    Scores predicted SQL. With - for FILE, it answers JSON Lines from standard input as they come.
    --json              Prints a line of JSON for each line, and the summary to standard error
    --min-accuracy X    Exits with status 2 if fewer lines match: 0.8, or 80%
    --timeout-ms N      The time limit of one query
    --sample-k N        Checks only this many gold rows for the reward, drawn by --seed N
    --workers N         How many queries run at once

${NAME} run PROMPT --model MODEL
    Streams an answer. With - for PROMPT, it is read from standard input.
    --task NAME         python, sql or text (default: sql with --database, python with --tests, else text)
    --database FILE     The SQLite file that the question is about (default: the sample)
    --tests FILE        Python tests that the answer should pass
    --language NAME     Asks for code in another language
    --system TEXT       A system prompt, for text
    --raw               Gives the text to the model as it is, with no chat template
    --schema FILE       Constrains a text to this JSON schema
    --regex PATTERN     Constrains it to a whole match
    --grammar FILE      Constrains it to this GBNF grammar
    --choice TEXT       Constrains it to one of several texts. Give it once for each
    --check-only        Masks no token, and says where the answer left the constraint
    --request FILE      In place of PROMPT: another engine's request, as JSON or a curl command (- for standard input)
    --engine NAME       Whose request it is: vllm, llama.cpp, ollama or transformers (default: by its fields)
    --count N           Runs N seeds together, from the setting's upwards, and prints each answer (1 to 64)
    --json              Prints the result of the library's generate, or with --count of its sample
    --out FILE          Saves the run as FILE${RUN_FILE_EXTENSION}, which the page opens

${NAME} evaluate TASKS --model MODEL
    Compares settings on a task set: a file, or the built-in "python", "sql" or "json". Run it again to resume.
    By default greedy against recommended, or on JSON tasks the schema checked only against enforced.
    --databases DIR     The databases that the tasks name
    --sweep NAME=A,B    A variant for each value of one setting
    --every N           Only every nth task
    --limit N           At most this many tasks
    --share             Shares work between variants, and leaves out their times
    --json              Prints the report as JSON
    --out FILE          Saves the job as FILE${EVALUATION_FILE_EXTENSION}, which the page opens (default: the set's name)

For run and evaluate:
    --preset NAME       recommended, reference or greedy. In evaluate, give it once for each variant
    --set NAME=VALUE    Changes a setting, such as temperature=0.7. Give it once for each
    --weights FORMAT    int8 (default), int4 or float32
    --threads N         How many the model uses
    --template TEXT     In place of a chat template, with {prompt} where the request goes

For all but score:
    --models DIR        The folder for downloaded models (default: ${MODELS_DIR})

-h, --help prints this, and -v, --version the version.

Environment:
    DECODESCOPE_MODELS  The default for --models
    HF_ENDPOINT         The hub to download from (default: https://huggingface.co)
    HTTPS_PROXY         A proxy for downloads. HTTP_PROXY and NO_PROXY count too
    CHROME_PATH         The browser in whose sandbox generated Python is tested

MODEL is "pocket", a model's folder, or a hub id such as:
${catalogue.map(({ id, megabytes }) => `    ${id} (${megabytes} MB)`).join('\n')}`;
