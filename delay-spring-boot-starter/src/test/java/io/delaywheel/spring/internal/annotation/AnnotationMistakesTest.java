package io.delaywheel.spring.internal.annotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.delaywheel.IfPending;
import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.TestApp;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // the mistakes are never called
class AnnotationMistakesTest {

    private static ConfigurableApplicationContext app;

    static class Both {
        @DelayedSend(to = "t", delay = "1s", at = "#p0", payload = "1")
        public void wrong(Object at) {}
    }

    static class Neither {
        @DelayedSend(to = "t", payload = "1")
        public void wrong() {}
    }

    static class NoUnit {
        @DelayedSend(to = "t", delay = "30", payload = "1")
        public void wrong() {}
    }

    static class NoTopic {
        @DelayedSend(to = "t?batchingEnabled=false", delay = "1s", payload = "1")
        public void wrong() {}
    }

    static class NoPlaceholder {
        @DelayedSend(to = "t", delay = "${absent.setting}", payload = "1")
        public void wrong() {}
    }

    static class Unparsable {
        @DelayedSend(to = "t", delay = "1s", payload = "#id +")
        public void wrong(String id) {}
    }

    static class UnknownArgument {
        @DelayedSend(to = "t-#{#idd}", delay = "1s", payload = "1")
        public void wrong(String id) {}
    }

    static class BareWord {
        @CancelDelayed(name = "orderId")
        public void wrong(String orderId) {}
    }

    static class NoResult {
        @CancelDelayed(name = "#result")
        public void wrong() {}
    }

    static class OneNameForAll {
        @DelayedSend(to = "t", delay = "1s", forEach = "#p0", name = "'n'")
        public void wrong(String[] ids) {}
    }

    static class NoElements {
        @DelayedSend(to = "t", delay = "1s", forEach = "#p0")
        public void wrong(Stream<String> ids) {}
    }

    static class NoForEach {
        @DelayedSend(to = "t", delay = "1s", payload = "#element")
        public void wrong() {}
    }

    record Placed(int items) {}

    static class ForeignSchemaClass {
        @DelayedSend(to = "t", delay = "1s", payload = "#p0", schemaClass = Runnable.class)
        public void wrong(Placed event) {}
    }

    static class SchemalessSchemaClass {
        @DelayedSend(to = "t", delay = "1s", payload = "#p0", schemaClass = Runnable.class)
        public void wrong(Object event) {}
    }

    static class NoPayload {
        @DelayedSend(to = "t", delay = "1s")
        public void wrong() {}
    }

    static class NoName {
        @DelayedSend(to = "t", delay = "1s", payload = "1", ifPending = IfPending.REPLACE)
        public void wrong() {}
    }

    static class Private {
        @CancelDelayed(name = "'n'")
        private void wrong() {}
    }

    static class Static {
        @CancelDelayed(name = "'n'")
        public static void wrong() {}
    }

    static class FinalMethod {
        @CancelDelayed(name = "'n'")
        public final void wrong() {}
    }

    static final class FinalClass {
        @CancelDelayed(name = "'n'")
        public void wrong() {}
    }

    static class Asynchronous {
        @DelayedSend(to = "t", delay = "1s")
        public CompletableFuture<String> wrong() {
            return new CompletableFuture<>();
        }
    }

    static class Reactive {
        @DelayedSend(to = "t", delay = "1s")
        public Flow.Publisher<String> wrong() {
            return subscriber -> {};
        }
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(Both.class, "exactly one of delay and at"),
                arguments(Neither.class, "exactly one of delay and at"),
                arguments(NoUnit.class, "not a duration with a unit"),
                arguments(NoTopic.class, "not a topic name"),
                arguments(NoPlaceholder.class, "absent.setting"),
                arguments(Unparsable.class, "not usable SpEL"),
                arguments(UnknownArgument.class, "#idd is unknown"),
                arguments(BareWord.class, "Write #orderId"),
                arguments(NoResult.class, "#result is unknown"),
                arguments(NoPayload.class, "returns nothing to send"),
                arguments(OneNameForAll.class, "Use #element in name"),
                arguments(NoElements.class, "Give a collection or an array"),
                arguments(NoForEach.class, "#element is unknown"),
                arguments(ForeignSchemaClass.class, "which is no java.lang.Runnable"),
                arguments(SchemalessSchemaClass.class, "no JSON schema for a java.lang.Runnable"),
                arguments(NoName.class, "ifPending needs a name"),
                arguments(Private.class, "private or static"),
                arguments(Static.class, "private or static"),
                arguments(FinalMethod.class, "Remove 'final'"),
                arguments(FinalClass.class, "Remove 'final'"),
                arguments(Asynchronous.class, "asynchronous or reactive"),
                arguments(Reactive.class, "asynchronous or reactive"));
    }

    @BeforeAll
    static void start() {
        app = TestApp.schedulingOnly().start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    /** In a child of one application, since a whole one for each mistake would take a second. */
    @ParameterizedTest
    @MethodSource("mistakes")
    void failsTheStartAndNamesTheMethodEvenOfALazyBean(Class<?> bean, String cause) {
        for (boolean lazy : new boolean[] {false, true}) {
            try (GenericApplicationContext child = new GenericApplicationContext(app)) {
                child.registerBean(
                        DelayAnnotationPostProcessor.class,
                        () -> new DelayAnnotationPostProcessor(child.getBeanFactory(), app.getEnvironment()));
                child.registerBean(bean, definition -> definition.setLazyInit(lazy));

                assertThatThrownBy(child::refresh)
                        .hasMessageContaining(bean.getName() + ".wrong")
                        .hasMessageContaining(cause);
            }
        }
    }

    static class OutsideItsInterface implements Runnable {
        @Override
        public void run() {}

        @CancelDelayed(name = "'n'")
        public void wrong() {}
    }

    @Test
    void aMethodThatAnInterfaceProxyHidesFailsTheStart() {
        assertThat(TestApp.schedulingOnly(OutsideItsInterface.class)
                        .set("spring.aop.proxy-target-class", false)
                        .failure())
                .hasMessageContaining("OutsideItsInterface.wrong")
                .hasMessageContaining("proxied by its interfaces");
    }
}
