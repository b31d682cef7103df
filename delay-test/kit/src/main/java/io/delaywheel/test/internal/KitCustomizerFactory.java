package io.delaywheel.test.internal;

import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.AutoConfigureTestWheel;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Finds the kit's annotations on a test class. Classes with equal annotations can share an application context. */
final class KitCustomizerFactory implements ContextCustomizerFactory {

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        AutoConfigureTestWheel stepped =
                TestContextAnnotationUtils.findMergedAnnotation(testClass, AutoConfigureTestWheel.class);
        AutoConfigureLocalBroker broker =
                TestContextAnnotationUtils.findMergedAnnotation(testClass, AutoConfigureLocalBroker.class);
        if (stepped == null) {
            return broker == null ? null : new LocalBrokerCustomizer(broker.ownSchema());
        }
        if (broker != null) {
            throw new IllegalStateException(testClass.getName() + " has both @AutoConfigureTestWheel, which captures"
                    + " deliveries, and @AutoConfigureLocalBroker, which sends them to a broker. Keep one.");
        }
        return new TestWheelCustomizer(stepped.ownSchema());
    }
}
