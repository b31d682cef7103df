package io.delaywheel.spring.internal.host;

import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.component.pulsar.PulsarConfiguration;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.util.StringUtils;

/**
 * Finds what the application says about its broker. It never asks Camel to make the {@code pulsar} component: made
 * before Camel starts, that would miss the application's own customizers and autowiring.
 */
public final class HostPulsar {

    private static final Logger log = LoggerFactory.getLogger(HostPulsar.class);

    private final BeanFactory beans;
    private final Binder binder;
    private final DelayProperties.Pulsar own;

    public HostPulsar(BeanFactory beans, Binder binder, DelayProperties.Pulsar own) {
        this.beans = beans;
        this.binder = binder;
        this.own = own;
    }

    public PulsarClientSource clientSource() {
        TlsSettings tls = new TlsSettings(own.tls(), beans);
        return new PulsarClientSource(
                () -> {
                    Optional<PulsarClient> hosts = client();
                    if (hosts.isPresent() && tls.areGiven()) {
                        log.warn("delay.pulsar.tls is not used, because the application has a PulsarClient of its own."
                                + " Set TLS up on that client, and remove the settings.");
                    }
                    return hosts;
                },
                this::address,
                tls::read);
    }

    /** The one {@link PulsarClient} bean, or else the client that Camel's component is given. */
    private Optional<PulsarClient> client() {
        PulsarClient bean = beans.getBeanProvider(PulsarClient.class).getIfUnique();
        if (StringUtils.hasText(own.serviceUrl())) {
            if (bean != null) {
                log.warn("delay.pulsar.service-url is not used, because the application has a PulsarClient bean."
                        + " Set the address on that client, and remove the setting.");
            }
            return Optional.ofNullable(bean);
        }
        return Optional.ofNullable(bean)
                .or(() -> camel("pulsar-client")
                        .map(reference -> beans.getBean(reference.replaceFirst("^#(bean:)?", ""), PulsarClient.class)))
                .or(() -> component().map(PulsarComponent::getPulsarClient));
    }

    /** An address with the credentials that were given beside it, and never those of another. */
    private PulsarConfiguration address() {
        return usable(address(own.serviceUrl(), own.authenticationClass(), own.authenticationParams()))
                .or(() -> usable(address(
                        camel("service-url").orElse(null),
                        camel("authentication-class").orElse(null),
                        camel("authentication-params").orElse(null))))
                .or(() -> component().map(PulsarComponent::getConfiguration).flatMap(HostPulsar::usable))
                .orElseThrow(this::missing);
    }

    private static Optional<PulsarConfiguration> usable(PulsarConfiguration address) {
        return StringUtils.hasText(address.getServiceUrl()) ? Optional.of(address) : Optional.empty();
    }

    private DelaySetupException missing() {
        if (beans.getBeanProvider(PulsarClient.class).stream().findAny().isPresent()) {
            return new DelaySetupException(
                    "Delaywheel cannot tell which of several PulsarClient beans to use.",
                    "Mark one @Primary, or declare the bean PulsarClientSource.of(client).");
        }
        return new DelaySetupException(
                "Delaywheel has no Pulsar broker to deliver to.",
                "Set delay.pulsar.service-url (such as pulsar://localhost:6650) or camel.component.pulsar.service-url,"
                        + " or declare a PulsarClient bean. An instance with delay.role=schedule-only needs none.");
    }

    private Optional<PulsarComponent> component() {
        return Optional.ofNullable(beans.getBeanProvider(PulsarComponent.class).getIfUnique())
                .or(() -> Optional.ofNullable(
                                beans.getBeanProvider(CamelContext.class).getIfUnique())
                        .map(context -> context.hasComponent("pulsar"))
                        .filter(PulsarComponent.class::isInstance)
                        .map(PulsarComponent.class::cast));
    }

    private Optional<String> camel(String setting) {
        return Optional.ofNullable(
                binder.bind("camel.component.pulsar." + setting, String.class).orElse(null));
    }

    private static PulsarConfiguration address(
            @Nullable String serviceUrl, @Nullable String authenticationClass, @Nullable String authenticationParams) {
        PulsarConfiguration address = new PulsarConfiguration();
        address.setServiceUrl(serviceUrl);
        address.setAuthenticationClass(authenticationClass);
        address.setAuthenticationParams(authenticationParams);
        return address;
    }
}
