/** How many leading items two lists share. */
export function sharedLength<Item>(a: readonly Item[], b: readonly Item[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
