package io.delaywheel.test.internal;

import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;

/** Sets a context up for {@link AutoConfigureTestWheel}. */
record TestWheelCustomizer(boolean ownSchema) implements ContextCustomizer {

    private static final String ROUTES_NOT_STARTED = "camel.main.auto-startup-exclude-pattern";
    private static final String PULSAR_ROUTES = "pulsar:*,compacted:*";

    @Override
    public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
        ConfigurableEnvironment environment = context.getEnvironment();
        Map<String, Object> settings = new HashMap<>();
        settings.put("delay.auto-startup", false);
        String excluded = environment.getProperty(ROUTES_NOT_STARTED);
        settings.put(ROUTES_NOT_STARTED, excluded == null ? PULSAR_ROUTES : excluded + "," + PULSAR_ROUTES);
        TestSchema schema = TestSchema.of(ownSchema);
        settings.putAll(schema.settings());
        environment.getPropertySources().addFirst(new MapPropertySource("delayTestWheel", settings));

        SteppedClock clock = SteppedClock.atCurrentTime();
        context.getBeanFactory().addBeanPostProcessor(new HostBeanAdjuster(clock));
        TestWheelBeans beans = new TestWheelBeans(clock, schema);
        AnnotatedBeanDefinitionReader definitions =
                new AnnotatedBeanDefinitionReader((BeanDefinitionRegistry) context.getBeanFactory(), environment);
        definitions.registerBean(TestWheelBeans.class, "delayTestWheelBeans", () -> beans);
        definitions.registerBean(TestWheel.class, "delayTestWheel");
    }
}
