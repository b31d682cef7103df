package io.delaywheel.spring.internal.endpoint;

import java.util.Set;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of the endpoint.
 *
 * @param showValues When to show payloads and the values of properties.
 * @param roles The roles that may see them under when-authorized. If there are none, every authenticated user may.
 */
@ConfigurationProperties("management.endpoint.delay")
public record DelayEndpointProperties(
        @DefaultValue("never") Show showValues,
        @DefaultValue Set<String> roles) {}
