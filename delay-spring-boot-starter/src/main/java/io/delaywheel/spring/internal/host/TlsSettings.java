package io.delaywheel.spring.internal.host;

import static org.springframework.util.StringUtils.hasText;

import io.delaywheel.camel.PulsarTls;
import io.delaywheel.internal.Text;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.NoSuchSslBundleException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;

/** Turns the settings under {@code delay.pulsar.tls} into a {@link PulsarTls}. A bean of that type replaces them. */
final class TlsSettings {

    private final DelayProperties.Tls given;
    private final BeanFactory beans;

    TlsSettings(DelayProperties.Tls given, BeanFactory beans) {
        this.given = given;
        this.beans = beans;
    }

    boolean areGiven() {
        return hasText(given.bundle()) || namesFiles() || given.verifyHostname() != null;
    }

    private boolean namesFiles() {
        return hasText(given.trustCertsFile()) || hasText(given.certificateFile()) || hasText(given.keyFile());
    }

    Optional<PulsarTls> read() {
        return Optional.ofNullable(beans.getBeanProvider(PulsarTls.class).getIfAvailable())
                .or(() -> areGiven() ? Optional.of(DelaySetupException.checked(this::fromSettings)) : Optional.empty());
    }

    private PulsarTls fromSettings() {
        String bundle = given.bundle();
        return (bundle != null && hasText(bundle) ? fromBundle(bundle) : fromFiles())
                .withVerifyHostname(!Boolean.FALSE.equals(given.verifyHostname()));
    }

    private PulsarTls fromFiles() {
        PulsarTls tls = PulsarTls.defaults();
        if (hasText(given.trustCertsFile())) {
            tls = tls.withTrustCerts(Path.of(given.trustCertsFile()));
        }
        if (hasText(given.certificateFile()) != hasText(given.keyFile())) {
            throw new IllegalArgumentException(
                    "Set both delay.pulsar.tls.certificate-file and delay.pulsar.tls.key-file, or neither.");
        }
        return hasText(given.keyFile())
                ? tls.withClientCertificate(Path.of(given.certificateFile()), Path.of(given.keyFile()))
                : tls;
    }

    private PulsarTls fromBundle(String name) {
        if (namesFiles()) {
            throw new IllegalArgumentException("Set either delay.pulsar.tls.bundle or the files beside it, not both.");
        }
        SslBundles bundles = beans.getBeanProvider(SslBundles.class).getIfAvailable(DefaultSslBundleRegistry::new);
        SslBundle bundle;
        try {
            bundle = bundles.getBundle(name);
        } catch (NoSuchSslBundleException e) {
            throw new IllegalArgumentException(
                    "delay.pulsar.tls.bundle is " + Text.quote(name) + ", and there is no such SSL bundle."
                            + " Define it under spring.ssl.bundle.pem or spring.ssl.bundle.jks.",
                    e);
        }
        SslOptions options = bundle.getOptions();
        // Asked for anew, so that a bundle that Boot has reloaded serves the next connection.
        return PulsarTls.of(() -> bundles.getBundle(name).createSslContext())
                .withCertificateLogin(bundle.getStores().getKeyStore() != null)
                .withProtocols(
                        options.getEnabledProtocols() == null ? List.of() : List.of(options.getEnabledProtocols()))
                .withCiphers(options.getCiphers() == null ? List.of() : List.of(options.getCiphers()));
    }
}
