export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * The median milliseconds of each piece of work, after warming up. They take turns, so that a slow
 * spell of the machine falls on all alike.
 */
export async function timeInTurns(works, rounds = 9, warmUps = 3) {
  const times = works.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, work] of works.entries()) {
      await new Promise((done) => setTimeout(done, 30));
      const start = performance.now();
      await work();
      if (round >= 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}
