package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.Arrays;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, found on the PATH, with steps that wait for the page. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1400,2400");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH. .ci/run installs it."));
    }

    WebElement find(String css) {
        return driver.findElement(By.cssSelector(css));
    }

    int count(String css) {
        return driver.findElements(By.cssSelector(css)).size();
    }

    void click(String css) {
        soon().ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> find(css).click());
    }

    void awaitText(String css, String... parts) {
        soon().ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> assertThat(find(css).getText()).contains(parts));
    }

    void awaitCount(String css, int count) {
        soon().untilAsserted(() -> assertThat(count(css)).isEqualTo(count));
    }

    /** Presses keys in whatever has the focus. */
    void press(CharSequence... keys) {
        driver.switchTo().activeElement().sendKeys(keys);
    }

    @Override
    public void close() {
        driver.quit();
    }

    void type(String css, CharSequence... keys) {
        awaitCount(css, 1);
        find(css).clear();
        find(css).sendKeys(keys);
    }

    /** Fills a field whose keys depend on the browser's language. */
    void fill(String css, String value) {
        awaitCount(css, 1);
        driver.executeScript(
                "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))",
                find(css),
                value);
    }

    void signIn(Site site, String user) {
        // A page that is still refreshing would bring its session back.
        driver.get("about:blank");
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        driver.get(site.actuator + "/delay/dashboard");
        find("#username").sendKeys(user);
        find("#password").sendKeys("test", Keys.ENTER);
        awaitText("#updated", "Updated");
    }
}
