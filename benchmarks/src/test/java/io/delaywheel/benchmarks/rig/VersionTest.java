package io.delaywheel.benchmarks.rig;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("ci")
class VersionTest {

    /** An application that does nothing but answer. */
    static final class Idle {
        private Idle() {}

        public static void main(String[] args) {
            JobServer.<AutoCloseable>serve(() -> () -> {});
        }
    }

    @Test
    void aChildOnTheReleaseLoadsItsJarsAndCannotPassForTheCheckout() throws IOException {
        Version.RELEASE.build();
        try (Child<Object> child =
                new Child<>(Version.RELEASE, Idle.class, List.of(), List.of(), Path.of("target", "idle.log"))) {
            Version.RELEASE.confirm(child);

            assertThatIllegalStateException()
                    .isThrownBy(() -> Version.CHECKOUT.confirm(child))
                    .withMessageMatching(".* but runs on .*/target/release/delay-core.jar.*");
        }
    }
}
