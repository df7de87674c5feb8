package dev.seawall.internal.node;

import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.read.LocalReader;
import dev.seawall.internal.read.Reads;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.read.Stages;
import dev.seawall.internal.refresh.Pins;
import dev.seawall.internal.refresh.WarmUp;
import dev.seawall.internal.write.WriteTarget;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;

/** One cache, as its node has wired it. */
public record CacheParts<K, V>(
        NamedCache named,
        LocalCopies<V> copies,
        LocalReader<K, V> local,
        Stages<K, V> stages,
        Reads<K, V> reads,
        WriteTarget<K, V> target,
        Pins<K, V> pins,
        BiFunction<Source<K, V>, LongConsumer, WarmUp<K, V>> warmUps) {}
