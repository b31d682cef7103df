package io.delaywheel.test.internal;

import io.delaywheel.test.AutoConfigureTestWheel;
import java.util.function.Consumer;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Gives each test method an empty wheel, and frees its shards afterwards for other contexts on the same tables. */
final class TestWheelReset extends AbstractTestExecutionListener {

    /** Outside a test's own transaction, which Spring opens at 4000. */
    private static final int ORDER = 3_900;

    @Override
    public int getOrder() {
        return ORDER;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        withWheel(test, SteppedWheel::reset);
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            withWheel(test, SteppedWheel::rest);
        }
    }

    private static void withWheel(TestContext test, Consumer<SteppedWheel> action) {
        if (TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), AutoConfigureTestWheel.class)) {
            action.accept(test.getApplicationContext().getBean(SteppedWheel.class));
        }
    }
}
