package dev.seawall.bench.scenario;

import dev.seawall.bench.feature.Features;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.report.Result;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** Everything that can be measured, in the order of a full run. */
public enum Scenario {
    LOCAL_HIT("Local hit, immutable value", LocalHit::immutable),
    LOCAL_LOOP("Local hit in a plain loop", PlainLoop::run),
    LOCAL_ONE_KEY("Local hit, all cores on one key", LocalHit::oneKey),
    LOCAL_MUTABLE("Local hit, mutable bean", LocalHit::mutable),
    LOCAL_BEAN_LISTS("Local hit, list of mutable beans", LocalHit::beanLists),
    LOCAL_CACHEABLE("Local hit through `@Cacheable`", LocalHit::cacheable),
    LOCAL_THREE_ARGUMENTS("`@Cacheable` hit with three arguments", LocalHit::threeArguments),
    REDIS_HIT("Redis hit, 32 threads", RedisHit::many),
    REDIS_HIT_ALONE("Redis hit, one thread", RedisHit::alone),
    COLD_MISS("Cold miss, 32 threads", ColdMiss::run),
    ANNOTATIONS("Through annotations, 32 threads", Annotations::run),
    STAMPEDE("200 callers on one cold key", Stampede::run),
    MEMORY("Redis bytes an entry", EntrySize::run),
    LOCK("Lock and unlock, alone", Locking::alone),
    LOCK_CONTENDED("Lock and unlock, 16 contenders", Locking::contended),
    SERVICE("A whole service, 5% writes", Service::manyWrites),
    SERVICE_FEW_WRITES("A whole service, 0.2% writes", Service::fewWrites),
    SQL("SQL tracking", SqlCosts::run),
    GROWTH_KEYS("Growth with keys", DataGrowth::keys),
    GROWTH_VALUES("Growth with value size", DataGrowth::values),
    GROWTH_NODES("Growth with nodes", NodeGrowth::run),
    UNIT_COSTS("Heartbeats, pushes and tracking", UnitCosts::run),
    FEATURES("Every feature, from one thread", Features::run),
    SOAK("Soak", Soak::run);

    private final String title;

    @SuppressWarnings("ImmutableEnumChecker") // References to static methods.
    private final Function<Plan, Result> work;

    Scenario(String title, Function<Plan, Result> work) {
        this.title = title;
        this.work = work;
    }

    public static Set<Scenario> fullRun() {
        return EnumSet.complementOf(EnumSet.of(FEATURES, SOAK));
    }

    public String title() {
        return title;
    }

    public Result run(Plan plan) {
        return work.apply(plan);
    }

    /** Its name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
