package io.delaywheel.spring.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.delaywheel.pulsar.Update;
import io.delaywheel.spring.LatestValueListener;
import io.delaywheel.spring.autoconfigure.CompactedAutoConfiguration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

class ListenerMistakesTest {
    static class NoUpdate {
        @LatestValueListener(topic = "t")
        void on(String value) {}
    }

    static class TwoParameters {
        @LatestValueListener(topic = "t")
        void on(Update<String> update, String more) {}
    }

    static class NoValueType {
        @LatestValueListener(topic = "t")
        void on(Update<?> update) {}
    }

    static class MissingSetting {
        @LatestValueListener(topic = "${no.such}")
        void on(Update<String> update) {}
    }

    static class NotPersistent {
        @LatestValueListener(topic = "non-persistent://public/default/t")
        void on(Update<String> update) {}
    }

    static class BadBatchSize {
        @LatestValueListener(topic = "t", batchSize = "many")
        void on(Update<String> update) {}
    }

    static class MissingSchema {
        @LatestValueListener(topic = "t", schema = "none")
        void on(Update<String> update) {}
    }

    static class Asynchronous {
        @LatestValueListener(topic = "t")
        @Async
        void on(Update<String> update) {}
    }

    static class OwnTransaction {
        @LatestValueListener(topic = "t", checkpoint = "c")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void on(Update<String> update) {}
    }

    static class NoDatabase {
        @LatestValueListener(topic = "t", checkpoint = "c")
        void on(Update<String> update) {}
    }

    static class TwoTopics {
        @LatestValueListener(topic = "a,b")
        void on(Update<String> update) {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(TwoTopics.class, "several topics"),
                arguments(NoUpdate.class, "could not tell of a delete"),
                arguments(TwoParameters.class, "2 parameters"),
                arguments(NoValueType.class, "Name their class"),
                arguments(MissingSetting.class, "no.such"),
                arguments(NotPersistent.class, "Use a persistent topic"),
                arguments(BadBatchSize.class, "Give a whole number"),
                arguments(MissingSchema.class, "'none'"),
                arguments(Asynchronous.class, "could overtake"),
                arguments(OwnTransaction.class, "leaves the checkpoint's transaction"),
                arguments(NoDatabase.class, "schedule-only"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeFailsTheStartAndNamesTheMethod(Class<?> bean, String cause) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(CompactedAutoConfiguration.class))
                .withBean(bean)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll(bean.getName() + ".on", cause));
    }
}
