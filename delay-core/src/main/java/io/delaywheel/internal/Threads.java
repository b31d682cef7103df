package io.delaywheel.internal;

import java.util.Arrays;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads, and describes those that do not come back.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class Threads {

    private Threads() {}

    /** A thread that inherits nothing from the one that makes it, such as a tenant. */
    public static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** The innermost frame of a thread outside the JDK, which is the code that waits. */
    public static String where(@Nullable Thread thread) {
        return Arrays.stream(thread == null ? new StackTraceElement[0] : thread.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(java|javax|jdk|sun)\\..*"))
                .findFirst()
                .map(StackTraceElement::toString)
                .orElse("an unknown place");
    }

    /** Starts a {@link #daemon} for each task, so that one which hangs holds up no other. */
    public static Executor onePerTask(String name) {
        return task -> daemon(name, task).start();
    }
}
