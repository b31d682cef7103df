package example.camel;

import org.apache.camel.component.pulsar.PulsarComponent;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
class Application {

    /** Only this token may use acme/shop. */
    @Bean
    PulsarComponent pulsar(@Value("${hosts.broker}") String broker, @Value("${hosts.token}") String token) {
        PulsarComponent pulsar = new PulsarComponent();
        pulsar.getConfiguration().setServiceUrl(broker);
        pulsar.getConfiguration().setAuthenticationClass("org.apache.pulsar.client.impl.auth.AuthenticationToken");
        pulsar.getConfiguration().setAuthenticationParams(token);
        return pulsar;
    }
}
