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

/** What the hosts are built with: a fresh copy of the checkout, a local repository of their own, and one broker. */
public final class HostRig implements AutoCloseable {

    private static final Path OUR_GROUP = Path.of("io", "delaywheel");

    private final Path deployed;
    private final Path repository;
    private final TokenBroker broker;

    private HostRig(Path deployed, Path repository, TokenBroker broker) {
        this.deployed = deployed;
        this.repository = repository;
        this.broker = broker;
    }

    /** The invoker's pre-build script calls it. */
    public static HostRig prepare(File checkout, File hosts, File usersRepository, File ownRepository)
            throws IOException, InterruptedException {
        copy(new Checkout(checkout.toPath()), hosts.toPath().resolve("checkout"));
        Path repository = ownRepository.toPath();
        FileSystemUtils.deleteRecursively(repository.resolve(OUR_GROUP));
        link(usersRepository.toPath(), repository, OUR_GROUP);
        return new HostRig(hosts.toPath().resolve("deployed"), repository, TokenBroker.start());
    }

    /** The user properties of the Maven runs, which reach their tests as system properties. */
    public Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(broker.properties());
        properties.put("hosts.deployed", deployed.toString());
        properties.put("altDeploymentRepository", "scratch::" + deployed.toUri());
        return properties;
    }

    /** Stops the broker and removes the links, so that no tool that scans the build folder follows them. */
    @Override
    public void close() throws IOException {
        broker.close();
        try (Stream<Path> entries = Files.walk(repository, OUR_GROUP.getNameCount())) {
            for (Path link : entries.filter(Files::isSymbolicLink).toList()) {
                Files.delete(link);
            }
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
