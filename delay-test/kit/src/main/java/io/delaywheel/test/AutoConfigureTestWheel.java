package io.delaywheel.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Gives a {@code @SpringBootTest}, {@code @DataJpaTest} or {@code @JdbcTest} a {@link TestWheel} bean: the application's real wheel on its real database, with a
 * clock that moves only when the test moves it, and with deliveries captured in place of a broker.
 *
 * <p>Each test method starts with an empty wheel at the current time, or at {@link #start}. Beans that are a system {@link java.time.Clock}
 * follow the stepped one, in their own zone. Camel routes from Pulsar and Spring's Pulsar listeners are not started.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration
public @interface AutoConfigureTestWheel {

    /**
     * Whether the tables go in a schema of their own, which is dropped with the application context. That keeps the
     * tests away from other contexts and from messages that the database already holds.
     *
     * <p>Switch it off if the database user may not create a schema. The application's own tables are then used, and
     * <b>every message in them is deleted</b> before each test.
     */
    boolean ownSchema() default true;

    /** The time at which the clock starts, with a zone or offset, such as {@code 2027-01-31T09:00:00Z}. The default is now. */
    String start() default "";

    /**
     * Whether a topic refuses a schema that does not fit its earlier ones, as on a broker. Such a message is then {@linkplain
     * TestWheel#parked parked}. The strategy is that of {@code delay.schema-check}, and each test starts with topics that have no schema.
     */
    boolean checkSchemas() default false;
}
