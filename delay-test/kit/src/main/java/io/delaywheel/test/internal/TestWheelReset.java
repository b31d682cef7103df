package io.delaywheel.test.internal;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.Times;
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
        withWheel(test, wheel -> {
            AutoConfigureTestWheel wanted = requireNonNull(
                    TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(), AutoConfigureTestWheel.class));
            wheel.reset(startMs(wanted.start()), wanted.checkSchemas());
        });
    }

    private static long startMs(String start) {
        try {
            return start.isBlank() ? System.currentTimeMillis() : SteppedClock.checked(Times.instant(start));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The start of @AutoConfigureTestWheel: " + e.getMessage(), e);
        }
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
