package io.delaywheel.benchmarks.rig;

import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spring.DelayTemplate;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Which Delaywheel a {@link Child} runs on. The harness and all other libraries are the checkout's in both. */
public enum Version {
    CHECKOUT,
    /** The last release, which {@code .ci/release} builds from its commit. */
    RELEASE;

    private static final Path ROOT = Processes.buildDirectory().resolve("../..").normalize();

    /** The name in reports. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Version other() {
        return this == CHECKOUT ? RELEASE : CHECKOUT;
    }

    /** Builds this version's jars if they are missing. */
    public void build() throws IOException {
        if (this == RELEASE) {
            Process script = new ProcessBuilder(ROOT.resolve(".ci/release").toString())
                    .redirectErrorStream(true)
                    .start();
            script.getInputStream().transferTo(System.out);
            if (script.onExit().join().exitValue() != 0) {
                throw new IOException("The release could not be built. See the output of .ci/release above.");
            }
        }
    }

    /** This JVM's class path, with this version's modules in place of the checkout's. */
    List<Path> classPath() {
        List<Path> own = CHECKOUT.modules();
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().normalize())
                .map(entry -> own.contains(entry) ? modules().get(own.indexOf(entry)) : entry)
                .toList();
    }

    /** Asks a child where its classes come from, and kills it if that is not this version. */
    public void confirm(Child<?> child) {
        String loaded = child.call(new LoadedModules());
        if (!loaded.equals(modules().toString())) {
            child.kill();
            throw new IllegalStateException("The application should run on " + modules() + ", but runs on " + loaded);
        }
    }

    private List<Path> modules() {
        return this == CHECKOUT
                ? loadedModules()
                : Stream.of("delay-core", "delay-camel", "delay-spring-boot-starter")
                        .map(module -> ROOT.resolve("target/release/" + module + ".jar"))
                        .toList();
    }

    private static List<Path> loadedModules() {
        return Stream.of(Engine.class, PulsarPublisher.class, DelayTemplate.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .map(location -> Path.of(URI.create(location.toString())))
                .toList();
    }

    record LoadedModules() implements Job<Object, String> {
        @Override
        public String run(Object context) {
            return loadedModules().toString();
        }
    }
}
