package io.delaywheel.camel;

import io.delaywheel.Scheduler;
import io.delaywheel.engine.Engine;
import java.util.UUID;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A Camel context whose {@code delay:} component writes to a wheel of the test class's own. */
abstract class EndpointFixture {

    static CamelContext camel;
    static ProducerTemplate template;
    static Scheduler wheel;

    @BeforeAll
    static void start() {
        wheel = Engine.builder(new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1"))
                .open()
                .scheduler();
        camel = new DefaultCamelContext();
        camel.getRegistry().bind("wheel", wheel);
        camel.start();
        template = camel.createProducerTemplate();
    }

    @AfterAll
    static void stop() {
        camel.stop();
    }
}
