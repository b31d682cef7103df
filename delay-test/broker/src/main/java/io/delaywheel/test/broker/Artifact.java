package io.delaywheel.test.broker;

import java.nio.file.Path;

/** The Maven coordinates of one jar. The classifier is empty where there is none. */
record Artifact(String group, String name, String classifier, String version) {

    /** Reads {@code group:name:jar[:classifier]:version}, as the dependency plugin writes it. */
    static Artifact parse(String coordinates) {
        String[] parts = coordinates.split(":", -1);
        return new Artifact(parts[0], parts[1], parts.length == 5 ? parts[3] : "", parts[parts.length - 1]);
    }

    Path in(Path repository) {
        String file = name + "-" + version + (classifier.isEmpty() ? "" : "-" + classifier) + ".jar";
        return repository
                .resolve(group.replace('.', '/'))
                .resolve(name)
                .resolve(version)
                .resolve(file);
    }

    /** A POM's dependency on this jar alone. */
    String asDependency() {
        return """
                <dependency>
                  <groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><classifier>%s</classifier>
                  <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
                </dependency>
                """.formatted(group, name, version, classifier);
    }
}
