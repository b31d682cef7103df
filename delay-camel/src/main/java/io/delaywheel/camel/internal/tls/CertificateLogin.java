package io.delaywheel.camel.internal.tls;

import java.io.Serial;
import java.util.Map;
import org.apache.pulsar.client.api.Authentication;
import org.apache.pulsar.client.api.AuthenticationDataProvider;

/** Asks the broker to know the client by the certificate of its connection. Pulsar's own plug-in insists on files. */
public final class CertificateLogin implements Authentication, AuthenticationDataProvider {

    @Serial
    private static final long serialVersionUID = 1L;

    @Override
    public String getAuthMethodName() {
        return "tls";
    }

    @Override
    public AuthenticationDataProvider getAuthData(String brokerHostName) {
        return this;
    }

    @Override
    @SuppressWarnings("deprecation") // the client still calls it
    public AuthenticationDataProvider getAuthData() {
        return this;
    }

    @Override
    @SuppressWarnings("deprecation") // abstract all the same
    public void configure(Map<String, String> parameters) {}

    @Override
    public void start() {}

    @Override
    public void close() {}
}
