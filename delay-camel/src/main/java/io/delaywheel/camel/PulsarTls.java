package io.delaywheel.camel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.delaywheel.camel.internal.tls.CertificateLogin;
import io.delaywheel.camel.internal.tls.ContextSslFactory;
import io.delaywheel.internal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.pulsar.client.api.ClientBuilder;
import org.jspecify.annotations.Nullable;

/**
 * TLS for the Pulsar client that Delaywheel builds from an address. It is immutable. Without Spring Boot, bind one in
 * Camel's registry. The broker's host name is verified unless that is switched off.
 */
public final class PulsarTls {

    private final @Nullable Supplier<SSLContext> context;
    private final Consumer<ClientBuilder> settings;
    private final boolean login;

    private PulsarTls(@Nullable Supplier<SSLContext> context, Consumer<ClientBuilder> settings, boolean login) {
        this.login = login;
        this.context = context;
        this.settings = settings;
    }

    /** Trusts what the JVM trusts, and shows no certificate. */
    public static PulsarTls defaults() {
        return new PulsarTls(null, client -> client.enableTlsHostnameVerification(true), false);
    }

    /**
     * Takes trust and keys from a context, such as one made from key stores or by Camel's {@code SSLContextParameters}.
     *
     * @param context asked for each new connection
     */
    public static PulsarTls of(Supplier<SSLContext> context) {
        return new PulsarTls(context, defaults().settings, false);
    }

    /**
     * Trusts the certificates of a PEM file, and no others.
     *
     * @throws IllegalArgumentException if the file holds none
     */
    public PulsarTls withTrustCerts(Path pemFile) {
        requireCertificates(pemFile);
        return with(client -> client.tlsTrustCertsFilePath(pemFile.toString()));
    }

    /**
     * Shows a certificate, and {@linkplain #withCertificateLogin logs in} with it.
     *
     * @param keyPemFile its private key, as unencrypted PKCS 8
     * @throws IllegalArgumentException if a file does not hold that
     */
    public PulsarTls withClientCertificate(Path pemFile, Path keyPemFile) {
        requireCertificates(pemFile);
        requireKey(keyPemFile);
        return with(client -> client.tlsCertificateFilePath(pemFile.toString()).tlsKeyFilePath(keyPemFile.toString()))
                .withCertificateLogin(true);
    }

    /** Whether the client's certificate is also its identity at the broker. An authentication class goes before it. */
    public PulsarTls withCertificateLogin(boolean login) {
        return new PulsarTls(context, settings, login);
    }

    /** With {@code false}, anybody who holds a trusted certificate for any host can pose as the broker. */
    public PulsarTls withVerifyHostname(boolean verify) {
        return with(client -> client.enableTlsHostnameVerification(verify));
    }

    /** The protocols to offer, such as {@code TLSv1.3}. None means the defaults. */
    public PulsarTls withProtocols(List<String> protocols) {
        List<String> copy = List.copyOf(protocols);
        return with(client -> client.tlsProtocols(new LinkedHashSet<>(copy)));
    }

    /** The cipher suites to offer. None means the defaults. */
    public PulsarTls withCiphers(List<String> ciphers) {
        List<String> copy = List.copyOf(ciphers);
        return with(client -> client.tlsCiphers(new LinkedHashSet<>(copy)));
    }

    /** Returns what to run once the client is closed. */
    Runnable applyTo(ClientBuilder client) {
        settings.accept(client);
        if (login) {
            client.authentication(new CertificateLogin());
        }
        try {
            return context == null ? () -> {} : ContextSslFactory.install(client, context);
        } catch (LinkageError e) {
            throw new IllegalStateException(
                    "This Pulsar client takes no SSLContext or SSL bundle. Give the certificates as PEM files, or use pulsar-client 4.0 to 4.2.",
                    e);
        }
    }

    private PulsarTls with(Consumer<ClientBuilder> setting) {
        return new PulsarTls(context, settings.andThen(setting), login);
    }

    /** The client reads its files only when it connects, and would then fail for ever in the background. */
    private void requireCertificates(Path file) {
        if (context != null) {
            throw new IllegalArgumentException("Give either an SSLContext or PEM files, not both.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            if (CertificateFactory.getInstance("X.509").generateCertificates(in).isEmpty()) {
                throw new CertificateException("It is empty.");
            }
        } catch (IOException | CertificateException e) {
            throw new IllegalArgumentException(
                    "No certificate can be read from " + Text.quote(file) + " (" + Text.reason(e)
                            + "). Give the path of a PEM file with BEGIN CERTIFICATE.",
                    e);
        }
    }

    private static void requireKey(Path file) {
        String problem = "No private key can be read from " + Text.quote(file);
        try {
            if (!Files.readString(file, ISO_8859_1).contains("-----BEGIN PRIVATE KEY-----")) {
                throw new IllegalArgumentException(problem + ". Give a PEM file with BEGIN PRIVATE KEY, as written by"
                        + " openssl pkcs8 -topk8 -nocrypt.");
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(problem + " (" + Text.reason(e) + "). Check its path and rights.", e);
        }
    }
}
