package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Scanner;

/** The main class of one process of a cluster. Its class file is copied there alone, so it uses no other class of ours. */
final class PartMain {
    private PartMain() {}

    /** Takes the class to run, and then its arguments. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Thread watchdog = new Thread(() -> {
            // The operating system closes our standard input when the parent ends.
            new Scanner(System.in, UTF_8).forEachRemaining(unused -> {});
            Runtime.getRuntime().halt(1);
        });
        watchdog.setDaemon(true);
        watchdog.start();
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object)
                Arrays.copyOfRange(args, 1, args.length));
    }
}
