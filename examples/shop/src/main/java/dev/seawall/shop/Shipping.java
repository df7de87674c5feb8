package dev.seawall.shop;

import dev.seawall.spring.CacheTags;
import dev.seawall.spring.EvictTags;
import java.math.BigDecimal;
import java.time.Instant;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Stands in for the carriers' web services. No SQL shows when their rates change, so tags end these entries. */
@Service
public class Shipping {
    /** Who delivers. */
    public enum Carrier {
        POST,
        FREIGHT
    }

    /** What a delivery costs, and when the carrier said so. */
    public record Quote(Carrier carrier, BigDecimal price, Instant quotedAt) {}

    @Cacheable("quotes")
    @CacheTags("'carrier:' + #result.carrier")
    public Quote quote(int units) {
        return units <= 10
                ? new Quote(Carrier.POST, BigDecimal.valueOf(4 + units), Instant.now())
                : new Quote(Carrier.FREIGHT, BigDecimal.valueOf(40), Instant.now());
    }

    /** A carrier calls this. It ends all of that carrier's quotes, whatever their keys. */
    @EvictTags("'carrier:' + #carrier")
    public void ratesChanged(Carrier carrier) {}
}
