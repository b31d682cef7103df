package io.delaywheel.checks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** What the hosts are built with: a clone of the checkout as a release, a key to sign it, a local repository of their own, and one broker. */
public final class HostRig implements AutoCloseable {

    private static final Path OUR_GROUP = Path.of("io", "delaywheel");

    private final Path keys;
    private final Path repository;
    private final TokenBroker broker;

    private HostRig(Path keys, Path repository, TokenBroker broker) {
        this.keys = keys;
        this.repository = repository;
        this.broker = broker;
    }

    /** The invoker's pre-build script calls it. */
    public static HostRig prepare(File checkout, File hosts, File usersRepository, File ownRepository)
            throws IOException, InterruptedException {
        Path origin = hosts.toPath().resolveSibling("origin");
        FileSystemUtils.deleteRecursively(origin);
        copy(new Checkout(checkout.toPath()), origin);
        dropSnapshot(origin);
        dropSnapshot(hosts.toPath());
        // Through a commit of its own, so that changes which are not committed yet are tested too.
        run(origin, "git", "init", "-q");
        run(origin, "git", "add", "-A");
        run(
                origin,
                "git",
                "-c",
                "user.name=hosts",
                "-c",
                "user.email=",
                "commit",
                "-q",
                "--no-gpg-sign",
                "-m",
                "Release");
        run(hosts.toPath(), "git", "clone", "-q", origin.toUri().toString(), "checkout");
        // Not under target, since the path of the agent's socket must be short.
        Path keys = Files.createTempDirectory("delaywheel-keys-");
        run(
                keys,
                "gpg",
                "--homedir",
                keys.toString(),
                "--batch",
                "--passphrase",
                "",
                "--quick-generate-key",
                "throwaway",
                "ed25519");
        Path repository = ownRepository.toPath();
        FileSystemUtils.deleteRecursively(repository.resolve(OUR_GROUP));
        link(usersRepository.toPath(), repository, OUR_GROUP);
        return new HostRig(keys, repository, TokenBroker.start());
    }

    /** The user properties of the Maven runs, which reach their tests as system properties. */
    public Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(broker.properties());
        properties.put("gpg.homedir", keys.toString());
        properties.put("delaywheel.url", "https://example.org/delaywheel");
        return properties;
    }

    /** Stops the broker and removes the links, so that no tool that scans the build folder follows them. */
    @Override
    public void close() throws IOException {
        broker.close();
        run(keys, "gpgconf", "--homedir", keys.toString(), "--kill", "gpg-agent");
        FileSystemUtils.deleteRecursively(keys);
        try (Stream<Path> entries = Files.walk(repository, OUR_GROUP.getNameCount())) {
            for (Path link : entries.filter(Files::isSymbolicLink).toList()) {
                Files.delete(link);
            }
        }
    }

    private static void dropSnapshot(Path folder) throws IOException {
        for (String pom : new Checkout(folder).files("(.*/)?pom\\.xml")) {
            Files.writeString(
                    folder.resolve(pom), Files.readString(folder.resolve(pom)).replace("-SNAPSHOT<", "<"));
        }
    }

    private static void run(Path folder, String... command) throws IOException {
        Path log = Files.createTempFile("delaywheel-hosts-", ".log");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        int status = process.onExit().join().exitValue();
        String said = Files.readString(log);
        Files.delete(log);
        if (status != 0) {
            throw new IOException(String.join(" ", command) + " failed: " + said);
        }
    }

    private static void copy(Checkout checkout, Path target) throws IOException {
        for (String file : checkout.files("(?!\\.git$|delay-test/hosts/).*")) {
            Files.createDirectories(target.resolve(file).getParent());
            Files.copy(checkout.root().resolve(file), target.resolve(file));
        }
    }

    /** Links every folder but one, so that nothing is copied or fetched twice and nothing of ours reaches the source. */
    private static void link(Path source, Path target, Path except) throws IOException {
        Files.createDirectories(target);
        Path skipped = except.getName(0);
        try (Stream<Path> folders = Files.list(source)) {
            for (Path folder : folders.filter(Files::isDirectory).toList()) {
                Path link = target.resolve(folder.getFileName());
                if (!folder.endsWith(skipped)) {
                    if (Files.notExists(link, LinkOption.NOFOLLOW_LINKS)) {
                        Files.createSymbolicLink(link, folder);
                    }
                } else if (except.getNameCount() > 1) {
                    link(folder, link, except.subpath(1, except.getNameCount()));
                }
            }
        }
    }
}
