package dev.seawall.spring.internal.dashboard;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * The endpoint's own properties.
 *
 * @param hotKeys How many of the most read keys are shown, of all caches and of each, up to 100. With 0, no key is shown.
 */
@ConfigurationProperties("management.endpoint.seawall")
public record EndpointProperties(@DefaultValue("10") int hotKeys) {
    public EndpointProperties {
        Assert.isTrue(
                hotKeys >= 0 && hotKeys <= 100,
                "management.endpoint.seawall.hot-keys is " + hotKeys + ". Set it from 0 to 100.");
    }
}
