package dev.seawall.bench.measure;

import dev.seawall.bench.contender.Contender;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * How much to measure.
 *
 * @param round how long one contender runs before the next has its turn
 * @param warmUp the longest that a scenario warms up after its first turns
 * @param forks how many JVMs JMH starts for Seawall and for Caffeine; with 0, all run in this one
 * @param scale the factor on every number of keys and nodes
 */
public record Plan(
        Set<Contender> contenders,
        int rounds,
        Duration round,
        Duration warmUp,
        int forks,
        double scale,
        Duration soak) {

    public List<Contender> among(Set<Contender> able) {
        return able.stream().filter(contenders::contains).sorted().toList();
    }

    public int scaled(int count) {
        return Math.max(1, (int) (count * scale));
    }

    public Plan withoutWarmUp() {
        return new Plan(contenders, rounds, round, Duration.ZERO, forks, scale, soak);
    }

    /** For work that runs through so much code that the compiler needs longer. */
    public Plan withLongerWarmUp() {
        return new Plan(contenders, rounds, round, warmUp.multipliedBy(2), forks, scale, soak);
    }

    /** For work that is so even that less of it will do. */
    public Plan withShorterRounds() {
        return new Plan(contenders, rounds, round.dividedBy(2), warmUp, forks, scale, soak);
    }

    /** For work that is too slow, or too uneven, for rounds of the usual length. */
    public Plan withLongerRounds() {
        return new Plan(contenders, rounds, round.multipliedBy(2), warmUp, forks, scale, soak);
    }
}
