package io.delaywheel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Without this, the other tests could be comparing the checkout with itself. */
@Tag("ci")
class ReleaseLoaderTest {

    @Test
    void theReleasesEngineComesFromItsJar() {
        URL source = Version.RELEASE
                .engineClass()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation();

        assertThat(source.getPath()).endsWith("/target/release/delay-core.jar");
    }

    @Test
    void theReleaseSeesOnlyItsOwnMigrations() throws IOException {
        ClassLoader release = Version.RELEASE.engineClass().getClassLoader();

        assertThat(Collections.list(release.getResources("io/delaywheel/migrations/h2")))
                .singleElement()
                .asString()
                .contains("/target/release/delay-core.jar!");
    }
}
