package dev.seawall.spring;

import dev.seawall.Seawall;

/** A bean that changes the node's builder, after the properties have been applied. */
@FunctionalInterface
public interface SeawallCustomizer {
    /** Changes the builder. */
    void customize(Seawall.Builder builder);
}
