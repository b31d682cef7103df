package io.delaywheel.samples.route;

import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class ReminderApplication {

    public static void main(String[] args) {
        SpringApplication.run(ReminderApplication.class, args);
    }

    /** Camel and the wheel share it. Without one, each pulsar: endpoint builds a client and never closes it. */
    @Bean
    PulsarClient pulsarClient(@Value("${reminders.broker}") String url) throws PulsarClientException {
        return PulsarClient.builder().serviceUrl(url).build();
    }
}
