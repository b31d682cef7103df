package io.delaywheel.samples.prices;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedTable;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class PricesApplication {

    public static void main(String[] args) {
        SpringApplication.run(PricesApplication.class, args);
    }

    /** For the till, which must never charge a price that has been replaced. */
    @Bean
    CompactedTable<Price> currentPrices(CompactedConsumerTemplate template, PayloadEncoder encoder) {
        return template.table("prices", encoder.schemaFor(Price.class));
    }
}
