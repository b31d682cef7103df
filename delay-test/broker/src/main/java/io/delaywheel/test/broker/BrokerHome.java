package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker's temporary directory: its configuration, data and log, and the launching of JVMs in it. */
final class BrokerHome {

    private static final String PACKAGE = BrokerHome.class.getPackageName();
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final List<String> OPENED = List.of(
            "java.base/sun.net",
            "java.base/java.nio",
            "java.base/java.io",
            "java.base/java.util.zip",
            "java.base/jdk.internal.misc",
            "java.base/jdk.internal.platform",
            "java.management/sun.management",
            "jdk.management/com.sun.management.internal");

    private final Path directory;
    private final Process janitor;

    BrokerHome() throws IOException {
        directory = Files.createTempDirectory("delaywheel-broker-");
        Files.createDirectory(directory.resolve("tmp"));
        // By name: this JVM cannot link BrokerMain, which refers to the broker's classes.
        for (String file : List.of("BrokerMain.class", "PartMain.class", "Janitor.class", "log4j2.properties")) {
            Path copy = ownFile(file);
            Files.createDirectories(copy.getParent());
            try (InputStream in = resource(file)) {
                Files.copy(in, copy);
            }
        }
        janitor = new ProcessBuilder(
                        JAVA,
                        "-Xint",
                        "-Xmx16m",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-cp",
                        classes().toString(),
                        PACKAGE + ".Janitor",
                        directory.toString())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
    }

    /** Writes the one file that both the broker and its bookie read. */
    void configure(Map<String, String> settings) throws IOException {
        Properties all = new Properties();
        try (InputStream defaults = resource("broker.properties")) {
            all.load(defaults);
        }
        // Without this the bookie listens on every address.
        all.put(
                "listeningInterface",
                NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress())
                        .getName());
        all.putAll(settings);
        try (OutputStream out = Files.newOutputStream(directory.resolve("broker.conf"))) {
            all.store(out, null);
        }
    }

    Process launch(@Nullable String version, List<String> jvmOptions, int bookiePort)
            throws IOException, InterruptedException {
        return launch(
                version,
                jvmOptions,
                "BrokerMain",
                List.of("-c", "broker.conf", "-nfw", "-nss", "--bookkeeper-port", Integer.toString(bookiePort)));
    }

    /** @param main a class of this package */
    Process launch(@Nullable String version, List<String> jvmOptions, String main, List<String> arguments)
            throws IOException, InterruptedException {
        UserMaven maven = UserMaven.ofThisJvm();
        List<Path> jars = BrokerJars.locate(BrokerJars.of(version, maven, directory), maven, directory);
        String classPath = Stream.concat(jars.stream(), Stream.of(classes()))
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
        // In a file, because it is longer than some systems allow a command to be.
        Files.writeString(directory.resolve("class-path"), "-cp \"" + classPath.replace("\\", "\\\\") + "\"", UTF_8);
        Files.deleteIfExists(directory.resolve(BrokerMain.READY_FILE));

        List<String> command = new ArrayList<>(List.of(JAVA, "@class-path"));
        OPENED.forEach(opened -> command.add("--add-opens=" + opened + "=ALL-UNNAMED"));
        command.add("-Djava.io.tmpdir=" + directory.resolve("tmp"));
        command.add("-Dlog4j2.configurationFile=" + ownFile("log4j2.properties").toUri());
        command.addAll(jvmOptions);
        command.add(PACKAGE + "." + main);
        command.addAll(arguments);
        Process broker = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile().toFile()))
                .start();
        janitor.getOutputStream().write((broker.pid() + "\n").getBytes(ISO_8859_1));
        janitor.getOutputStream().flush();
        return broker;
    }

    void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }

    boolean isReady() {
        return Files.exists(directory.resolve(BrokerMain.READY_FILE));
    }

    Path logFile() {
        return directory.resolve("broker.log");
    }

    void remove() throws IOException, InterruptedException {
        janitor.destroyForcibly().waitFor(10, TimeUnit.SECONDS);
        Janitor.remove(directory);
    }

    private Path classes() {
        return directory.resolve("classes");
    }

    private Path ownFile(String name) {
        return classes().resolve(PACKAGE.replace('.', '/')).resolve(name);
    }

    private static InputStream resource(String name) {
        return Objects.requireNonNull(BrokerHome.class.getResourceAsStream(name), name);
    }
}
