package dev.seawall.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Methods with Seawall's own annotations, over a table that all nodes share. */
@CacheConfig(cacheNames = "goods")
class Goods {
    static final String OF_SHOP = "'shop:' + #result.shop";

    static final Map<Long, Item> table = new ConcurrentHashMap<>();

    /** The keys of each query. */
    static final List<List<Long>> queries = new CopyOnWriteArrayList<>();

    record Item(long id, long shop, String name) {}

    /** Answers in an order of its own, as a database does. */
    static List<Item> query(Collection<Long> ids) {
        queries.add(new ArrayList<>(ids));
        return ids.stream()
                .filter(Objects::nonNull)
                .map(table::get)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing(Item::id))
                .toList();
    }

    static Map<Long, Item> byId(Collection<Long> ids) {
        Map<Long, Item> rows = new HashMap<>();
        query(ids).forEach(row -> rows.put(row.id(), row));
        return rows;
    }

    @Cacheable
    @CacheTags(OF_SHOP)
    public Optional<Item> one(long id) {
        return query(List.of(id)).stream().findFirst();
    }

    @Cacheable(key = "#id")
    @CacheTags(OF_SHOP)
    public Item one(long id, Supplier<Item> body) {
        return body.get();
    }

    @Cacheable
    @CacheTags(OF_SHOP)
    public Mono<Item> oneAsMono(long id) {
        return Flux.fromIterable(query(List.of(id))).next();
    }

    @CachePut(key = "#item.id")
    @CacheTags(OF_SHOP)
    public Item save(Item item) {
        table.put(item.id(), item);
        return item;
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public Map<Long, Item> map(Collection<Long> ids) {
        return byId(ids);
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public List<Item> list(List<Long> ids) {
        return query(ids);
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public Set<Item> set(Set<Long> ids) {
        return Set.copyOf(query(ids));
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public Item[] array(long... ids) {
        return query(LongStream.of(ids).boxed().toList()).toArray(Item[]::new);
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public CompletableFuture<Map<Long, Item>> future(List<Long> ids) {
        return completedFuture(byId(ids));
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public Mono<List<Item>> mono(List<Long> ids) {
        return Mono.fromSupplier(() -> query(ids));
    }

    @CacheableEach
    @CacheTags(OF_SHOP)
    public Flux<Item> flux(List<Long> ids) {
        return Flux.defer(() -> Flux.fromIterable(query(ids)));
    }

    @CacheableEach(key = "#element", condition = "#ids?.size() != 7", unless = "#result.name == 'private'")
    @CacheTags(OF_SHOP)
    public List<Item> with(List<Long> ids, Function<List<Long>, List<Item>> body) {
        return body.apply(ids);
    }

    @CacheEvictEach
    public void change(Collection<Long> ids, Runnable body) {
        body.run();
    }

    @CacheEvictEach
    public CompletableFuture<String> changeAsFuture(List<Long> ids, CompletableFuture<String> body) {
        return body;
    }

    @CacheEvictEach
    public Mono<String> changeAsMono(List<Long> ids, Mono<String> body) {
        return body;
    }

    @CacheEvictEach(elements = "#result", key = "#element.id")
    public List<Item> insert(List<Item> items) {
        items.forEach(item -> table.put(item.id(), item));
        return items;
    }

    @CacheEvictEach(elements = "#result", key = "#element.id")
    public Flux<Item> insertAsFlux(List<Item> items) {
        return Flux.fromIterable(items).doOnNext(item -> table.put(item.id(), item));
    }

    @EvictTags("'shop:' + #shop")
    public void changeShop(long shop, Runnable body) {
        body.run();
    }

    @EvictTags("'shop:' + #shop")
    public CompletableFuture<String> changeShopAsFuture(long shop, CompletableFuture<String> body) {
        return body;
    }

    @EvictTags("'shop:' + #shop")
    public Mono<String> changeShopAsMono(long shop, Mono<String> body) {
        return body;
    }

    @EvictTags("#result.!['shop:' + #this]")
    public List<Long> changeShops(Supplier<List<Long>> body) {
        return body.get();
    }

    @EvictTags("#result.!['shop:' + #this]")
    public Flux<Long> changeShopsAsFlux(Flux<Long> body) {
        return body;
    }
}
