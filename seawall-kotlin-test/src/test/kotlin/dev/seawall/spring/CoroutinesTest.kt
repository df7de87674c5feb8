package dev.seawall.spring

import dev.seawall.Seawall
import dev.seawall.SeawallLock
import dev.seawall.testkit.RedisServer
import java.io.IOException
import java.time.Duration
import java.util.UUID
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asContextElement
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.asFlow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.ReactorContext
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.AfterEach
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.boot.Banner
import org.springframework.boot.WebApplicationType
import org.springframework.boot.autoconfigure.ImportAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.cache.annotation.CacheConfig
import org.springframework.cache.annotation.CacheEvict
import org.springframework.cache.annotation.CachePut
import org.springframework.cache.annotation.Cacheable
import org.springframework.cache.annotation.EnableCaching
import org.springframework.context.annotation.Bean
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager
import org.springframework.transaction.reactive.GenericReactiveTransaction
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait
import org.springframework.transaction.support.AbstractPlatformTransactionManager
import org.springframework.transaction.support.DefaultTransactionStatus
import org.springframework.transaction.support.TransactionTemplate
import reactor.core.publisher.Mono
import reactor.util.context.Context

private val tenant = ThreadLocal.withInitial { "none" }

data class Product(val name: String, val tags: List<String>)

@JvmInline value class Price(val cents: Long)

@CacheConfig(cacheNames = ["rows"])
open class Rows {
    @Cacheable(key = "#id", unless = "#result == 'vetoed'")
    open suspend fun read(id: String, body: suspend () -> String?): String? = body()

    @CacheEvict(key = "#id")
    open suspend fun change(id: String, body: suspend () -> Unit) = body()

    @CachePut(key = "#id")
    open suspend fun save(id: String, body: suspend () -> String): String = body()

    @Cacheable(key = "#id")
    open fun flow(id: String, body: Flow<Product>): Flow<Product> = body

    @Cacheable(key = "#id")
    open suspend fun suspendingFlow(id: String, body: suspend () -> Flow<Product>): Flow<Product> = body()

    @Cacheable(key = "#id", sync = true)
    open suspend fun products(id: String, rows: List<Product>): List<Product> = rows

    @Cacheable(key = "#id")
    open suspend fun price(id: String, cents: Long): Price = Price(cents)

    @Cacheable
    open suspend fun byDefaultKey(id: String): String = UUID.randomUUID().toString()

    @CacheEvict
    open fun evictBlocking(id: String) {}

    @Cacheable(key = "@tenants.get() + #id")
    open suspend fun ofTenant(id: String): String = tenant.get()

    @Locked(key = "#id", timeout = "200ms")
    open suspend fun locked(id: String, body: suspend () -> String): String = body()

    @Locked(key = "@tenants.get() + #id")
    open suspend fun lockedForTenant(id: String): String = tenant.get()
}

data class Offer(val id: String, val shop: String, val price: Int)

@CacheConfig(cacheNames = ["offers"])
open class Offers {
    @Cacheable
    @CacheTags("#result.shop")
    open suspend fun one(id: String): Offer? = null

    @CacheableEach
    @CacheTags("#result.shop")
    open suspend fun byIds(ids: List<String>): Map<String, Offer> = ids.associateWith { Offer(it, "of $it", 0) }

    @CacheableEach(key = "#element")
    @CacheTags("#result.shop")
    @CacheTtl("2h")
    open suspend fun all(ids: Set<String>, body: suspend (Set<String>) -> List<Offer>): List<Offer> = body(ids)

    @CacheableEach(key = "@tenants.get() + #element")
    @CacheTags("@tenants.get()")
    open suspend fun ofTenant(ids: List<String>, price: Int): Flow<Offer> {
        val shop = tenant.get()
        return ids.map { Offer(it, shop, price) }.asFlow()
    }

    @CacheEvictEach
    open suspend fun change(ids: List<String>, price: Int) {}

    @EvictTags("#shop")
    open suspend fun changeShop(shop: String) {}
}

open class Repository<T> {
    @Cacheable("generic", key = "#id")
    open suspend fun find(id: String, row: T): List<T> = listOf(row)
}

open class Products : Repository<Product>()

/** Spring's transaction machinery, around no resource. */
class ReactiveManager : AbstractReactiveTransactionManager() {
    override fun doGetTransaction(manager: TransactionSynchronizationManager) = Any()

    override fun doBegin(manager: TransactionSynchronizationManager, any: Any, definition: TransactionDefinition) =
        Mono.empty<Void>()

    override fun doCommit(manager: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
        Mono.empty<Void>()

    override fun doRollback(manager: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
        Mono.empty<Void>()
}

class BlockingManager : AbstractPlatformTransactionManager() {
    override fun doGetTransaction() = Any()

    override fun doBegin(any: Any, definition: TransactionDefinition) {}

    override fun doCommit(status: DefaultTransactionStatus) {}

    override fun doRollback(status: DefaultTransactionStatus) {}
}

@EnableCaching
@ImportAutoConfiguration(SeawallAutoConfiguration::class)
class Application {
    @Bean fun rows() = Rows()

    @Bean fun offers() = Offers()

    @Bean fun products() = Products()

    @Bean fun tenants(): ThreadLocal<String> = tenant

    @Bean fun reactiveManager() = ReactiveManager()

    @Bean fun blockingManager() = BlockingManager()
}

/** A point at which one coroutine stops until the test lets it go on. */
private class Hold {
    val reached = CompletableDeferred<Unit>()
    val released = CompletableDeferred<Unit>()

    suspend fun <T> stopWith(value: T): T {
        reached.complete(Unit)
        released.await()
        return value
    }

    fun release() = released.complete(Unit)
}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoroutinesTest {
    private val redis = RedisServer.start()
    private val first = start()
    private val second = start()
    private val here = first.getBean(Rows::class.java)
    private val there = second.getBean(Rows::class.java)
    private val transaction = TransactionalOperator.create(first.getBean(ReactiveManager::class.java))
    private val kettle = Product("kettle", listOf("steel"))
    private val toaster = Product("toaster", listOf("chrome"))
    private var id = ""

    /** STRONG, so that a test may look for a write as soon as it has returned. */
    private fun start() =
        SpringApplicationBuilder(Application::class.java)
            .web(WebApplicationType.NONE)
            .bannerMode(Banner.Mode.OFF)
            .registerShutdownHook(false)
            .properties(
                "spring.application.name=app",
                "spring.data.redis.url=${redis.uri()}",
                "seawall.redis-timeout=5s",
                "seawall.defaults.consistency=strong",
            )
            .run()

    private fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(30_000, body) }

    private fun notCalled(): Nothing = throw AssertionError("The function ran")

    private suspend fun assertLockedElsewhere() {
        assertThat(runCatching { there.locked(id) { "entered" } }.exceptionOrNull())
            .isInstanceOf(SeawallLock.NotAcquiredException::class.java)
    }

    @BeforeEach
    fun newKey() {
        id = UUID.randomUUID().toString()
    }

    @AfterEach
    fun nothingIsLeft() {
        await().pollDelay(Duration.ZERO).untilAsserted {
            val stats = first.getBean(Seawall::class.java).stats()
            assertThat(stats).extracting("heldLeases", "runningLoads", "openWrites", "activeLocks").containsOnly(0)
        }
    }

    @AfterAll
    fun stop() {
        first.close()
        second.close()
        redis.close()
    }

    @Test
    fun aHundredCallersOnTwoNodesLoadOnce() = test {
        val loads = AtomicInteger()
        val load = Hold()
        val calls =
            List(100) { caller ->
                async(start = CoroutineStart.UNDISPATCHED) {
                    (if (caller % 2 == 0) here else there).read(id) { load.stopWith("value ${loads.incrementAndGet()}") }
                }
            }
        load.reached.await()
        load.release()

        assertThat(calls.awaitAll()).containsOnly("value 1")
        assertThat(loads).hasValue(1)
    }

    @Test
    fun anOvertakenLoadIsNotStored() = test {
        val load = Hold()
        val slow = async { here.read(id) { load.stopWith("old") } }
        load.reached.await()
        there.change(id) {}
        load.release()

        assertThat(slow.await()).isEqualTo("old")
        assertThat(there.read(id) { "new" }).isEqualTo("new")
    }

    @Test
    fun nullIsCachedAndAFailureOrAVetoIsNot() = test {
        assertThat(runCatching { here.read(id) { throw IOException("failed") } }.exceptionOrNull())
            .isInstanceOf(IOException::class.java)
        assertThat(here.read(id) { "vetoed" }).isEqualTo("vetoed")
        assertThat(here.read(id) { null }).isNull()

        assertThat(there.read(id) { notCalled() }).isNull()
    }

    @Test
    fun waitersGetTheValueThoughTheFirstCallerIsCancelled() = test {
        val load = Hold()
        val leader = launch { here.read(id) { load.stopWith("value") } }
        load.reached.await()
        val waiter = async(start = CoroutineStart.UNDISPATCHED) { here.read(id) { notCalled() } }
        leader.cancelAndJoin()
        load.release()

        assertThat(waiter.await()).isEqualTo("value")
    }

    @Test
    fun aFunctionMayCallAnotherWithTheSameKey() = test {
        assertThat(here.read(id) { withContext(Dispatchers.IO) { here.read(id) { "inner" } } }).isEqualTo("inner")
    }

    @Test
    fun anEvictionKeepsItsKeyOutUntilTheFunctionEndsEvenByAFailure() = test {
        here.read(id) { "old" }
        val commit = Hold()
        val write = async { runCatching { here.change(id) { throw commit.stopWith(IOException()) } } }
        commit.reached.await()
        assertThat(there.read(id) { "during" }).isEqualTo("during")
        commit.release()

        assertThat(write.await().exceptionOrNull()).isInstanceOf(IOException::class.java)
        assertThat(there.read(id) { "new" }).isEqualTo("new")
    }

    @Test
    fun aPutIsStoredUnlessAnotherWriteOverlapped() = test {
        here.save(id) { "saved" }
        assertThat(there.read(id) { notCalled() }).isEqualTo("saved")

        here.save(id) { "older".also { there.change(id) {} } }
        assertThat(there.read(id) { "loaded" }).isEqualTo("loaded")
    }

    @Test
    fun valuesAreStoredAsTheirFunctionDeclaresThem() = test {
        here.products(id, listOf(kettle))
        assertThat(there.products(id, emptyList())).containsExactly(kettle)

        here.price("$id/price", 250)
        assertThat(there.price("$id/price", 0)).isEqualTo(Price(250))

        first.getBean(Products::class.java).find(id, kettle)
        assertThat(second.getBean(Products::class.java).find(id, toaster)).containsExactly(kettle)
    }

    @Test
    fun theDefaultKeyIsThatOfABlockingMethod() = test {
        val value = here.byDefaultKey(id)
        assertThat(there.byDefaultKey(id)).isEqualTo(value)

        here.evictBlocking(id)
        assertThat(there.byDefaultKey(id)).isNotEqualTo(value)
    }

    @Test
    fun aFlowIsCachedAsAListUnlessItWasOvertaken() = test {
        here.flow(id, flow { emit(toaster).also { there.change(id) {} } }).toList()
        assertThat(here.flow(id, flowOf(kettle, toaster)).toList()).containsExactly(kettle, toaster)

        assertThat(there.flow(id, flow { notCalled() }).toList()).containsExactly(kettle, toaster)
        assertThat(there.suspendingFlow(id) { notCalled() }.toList()).containsExactly(kettle, toaster)
        assertThat(there.suspendingFlow("$id/other") { flowOf(kettle) }.toList()).containsExactly(kettle)
    }

    @Test
    fun aThreadLocalThatTheContextCarriesNeedsNoDecorator() = test {
        withContext(Dispatchers.Default + tenant.asContextElement("acme")) {
            assertThat(here.ofTenant(id)).isEqualTo("acme")
            assertThat(here.lockedForTenant(id)).isEqualTo("acme")
        }
    }

    @Test
    fun aFunctionThatWouldLoseItsTenantDoesNotRun() = test {
        tenant.set("acme")
        val outcome = runCatching { withContext(Dispatchers.Unconfined) { here.ofTenant(id) } }
        tenant.remove()

        assertThat(outcome.exceptionOrNull()).hasMessageContaining("TaskDecorator")
    }

    @Test
    fun whatATransactionRollsBackIsNotStored() = test {
        transaction.executeAndAwait { status -> here.read(id) { "around" }.also { status.setRollbackOnly() } }
        here.read(id) { transaction.executeAndAwait { status -> "inside".also { status.setRollbackOnly() } } }
        TransactionTemplate(first.getBean(BlockingManager::class.java)).executeWithoutResult { status ->
            runBlocking { here.read(id) { "blocking" } }
            status.setRollbackOnly()
        }

        assertThat(there.read(id) { "committed" }).isEqualTo("committed")
    }

    @Test
    fun aLockIsHeldAcrossSuspensionsAndIsReentrant() = test {
        val inside = Hold()
        val holder = async { here.locked(id) { here.locked(id) { inside.stopWith("first") } } }
        inside.reached.await()
        assertLockedElsewhere()
        inside.release()

        assertThat(holder.await()).isEqualTo("first")
        assertThat(there.locked(id) { "second" }).isEqualTo("second")
    }

    @Test
    fun aLockIsHeldUntilItsTransactionEnds() = test {
        transaction.executeAndAwait {
            here.locked(id) { "first" }
            withContext(ReactorContext(Context.empty())) {
                assertLockedElsewhere()
            }
        }

        assertThat(there.locked(id) { "second" }).isEqualTo("second")
    }

    @Test
    fun `a function is cached by element, and evicted by keys and by tags`() = test {
        val offers = first.getBean(Offers::class.java)
        val other = second.getBean(Offers::class.java)
        val (a, b, c) = listOf("a", "b", "c").map { id + it }
        suspend fun prices(price: Int) =
            offers.all(setOf(c, b, a)) { missing -> missing.sorted().map { Offer(it, "of $it", price) } }.map { it.price }

        assertThat(offers.byIds(listOf(a))).containsOnlyKeys(a)
        assertThat(prices(1)).containsExactly(1, 1, 0)
        await().until { first.getBean(Seawall::class.java).stats().heldLeases() == 0 }
        assertThat(other.one(b)).isEqualTo(Offer(b, "of $b", 1))
        assertThat(redis.call("TTL", "app:offers:$b") as Long).isBetween(6000, 7200)

        other.change(listOf(a), 2)
        other.changeShop("of $c")
        assertThat(prices(2)).containsExactly(2, 1, 2)
    }

    @Test
    fun `the keys and tags of elements see the thread-locals of the coroutine's context`() = test {
        val offers = first.getBean(Offers::class.java)
        suspend fun read(name: String, price: Int) =
            withContext(tenant.asContextElement(name)) { offers.ofTenant(listOf(id), price).toList().single() }

        assertThat(read("a", 1)).isEqualTo(Offer(id, "a", 1))
        assertThat(read("b", 1)).isEqualTo(Offer(id, "b", 1))
        offers.changeShop("a")

        assertThat(read("a", 2)).isEqualTo(Offer(id, "a", 2))
    }
}
