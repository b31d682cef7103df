package io.delaywheel.test;

import io.delaywheel.test.broker.LocalBroker;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Starts a real Pulsar broker for a {@code @SpringBootTest}, and points the wheel, Camel's {@code pulsar} component and
 * Spring for Apache Pulsar at it. It needs no Docker. Time is real.
 *
 * <p>The broker is {@link LocalBroker#shared()}, one for the whole JVM, and is also a bean. Its topics outlive a test.
 * For settings of your own, its address is in the property {@code local.pulsar.service-url}.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface AutoConfigureLocalBroker {

    /**
     * Whether the tables go in a schema of their own, which is dropped with the application context.
     *
     * <p>Switch it off if the database user may not create a schema. The application's own tables are then used, and
     * <b>every message in them that falls due goes to the test's broker</b>.
     */
    boolean ownSchema() default true;
}
