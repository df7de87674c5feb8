package dev.seawall.spring.internal.cache;

import java.util.List;
import org.springframework.cache.Cache;

/** What an application's manager hands out in place of one of Seawall's caches. */
public interface CacheHandle {
    NamedCache cache();

    /** Returns the other caches that Spring's clear of this one would empty, since their keys begin with its prefix. */
    List<Cache> nested();
}
