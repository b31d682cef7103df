package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Quotes a child process's log in an error, since the file is gone by the time somebody reads the error. */
final class Logs {

    private static final int TAIL_BYTES = 6000;

    private Logs() {}

    static String tail(Path log) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(0, Files.size(log) - TAIL_BYTES));
            return new String(in.readNBytes(TAIL_BYTES), UTF_8);
        }
    }
}
