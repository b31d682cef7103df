package io.delaywheel.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

/** The compiled files of all modules for users, by their path in a jar. */
record Build(Map<String, byte[]> files) {
    static final Path RELEASE = Checkout.here().root().resolve("target/release");

    private static final List<String> MODULES = List.of(
            "delay-core",
            "delay-camel",
            "delay-spring-boot-starter",
            "delay-broker-filter",
            "delay-test/broker",
            "delay-test/kit");

    static Build ofCheckout() throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        for (String module : MODULES) {
            read(Checkout.here().root().resolve(module).resolve("target/classes"), files);
        }
        return new Build(files);
    }

    static Build ofRelease() throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        for (String module : MODULES) {
            Path file = RELEASE.resolve(module.replace('/', '-') + ".jar");
            if (!Files.exists(file)) {
                throw new IllegalStateException("The release is not built. Run .ci/release, or build with -Pci.");
            }
            try (FileSystem jar = FileSystems.newFileSystem(file)) {
                read(jar.getPath("/"), files);
            }
        }
        return new Build(files);
    }

    private static void read(Path root, Map<String, byte[]> files) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                files.put(root.relativize(file).toString().replace('\\', '/'), Files.readAllBytes(file));
            }
        }
    }

    List<String> lines(String file) {
        return files.containsKey(file)
                ? new String(files.get(file), UTF_8).lines().toList()
                : List.of();
    }

    Build with(String file, byte[] content) {
        Map<String, byte[]> changed = new TreeMap<>(files);
        changed.put(file, content);
        return new Build(changed);
    }

    Build without(String file) {
        Map<String, byte[]> changed = new TreeMap<>(files);
        changed.remove(file);
        return new Build(changed);
    }

    /** Writes a jar of the files that are chosen. */
    Path pack(Path jar, Predicate<String> chosen) throws IOException {
        try (JarOutputStream out = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            out.setLevel(0);
            for (String file : files.keySet().stream().filter(chosen).toList()) {
                out.putNextEntry(new JarEntry(file));
                out.write(files.get(file));
            }
        }
        return jar;
    }
}
