/**
 * Runs generators at the same time, and yields all of the first's values, then the second's, and so on. Those whose
 * turn has not come run ahead, and their values are kept until it does. Returns what each returned.
 * Unless `runsAhead`, they simply take turns.
 */
export async function* inOrder<Value, Result>(
  generators: AsyncGenerator<Value, Result>[],
  runsAhead = true,
): AsyncGenerator<Value, Result[]> {
  const results: Result[] = [];
  let leader = 0;
  const runAhead = async (
    generator: AsyncGenerator<Value, Result>,
    index: number,
  ): Promise<IteratorResult<Value, Result>[]> => {
    const taken: IteratorResult<Value, Result>[] = [];
    while (runsAhead && leader < index && !taken.at(-1)?.done) taken.push(await generator.next());
    return taken;
  };
  const ahead = generators.map(runAhead);
  // A failure is met when that generator's turn comes.
  for (const running of ahead) running.catch(() => {});
  try {
    for (const [index, generator] of generators.entries()) {
      leader = index;
      const taken = await ahead[index]!;
      for (let at = 0; results.length === index; at++) {
        const next = taken[at] ?? (await generator.next());
        if (next.done) results.push(next.value);
        else yield next.value;
      }
    }
    return results;
  } finally {
    leader = generators.length;
    await Promise.allSettled(generators.map((generator) => generator.return(undefined as Result)));
  }
}
