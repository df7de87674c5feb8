package dev.seawall.sql;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs test classes in order for the script {@code rules}, and stops at the first failure, which it prints. */
final class FirstFailure implements TestExecutionListener {
    private final String testClass;

    private FirstFailure(String testClass) {
        this.testClass = testClass;
    }

    public static void main(String[] testClasses) {
        for (String name : testClasses) {
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(DiscoverySelectors.selectClass("dev.seawall.sql." + name))
                                    .build(),
                            new FirstFailure(name));
        }
        System.out.println("RESULT passed");
        System.exit(0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            String message = String.valueOf(result.getThrowable().orElseThrow()).replaceAll("\\s+", " ");
            System.out.printf("RESULT failed %s %s: %s%n", testClass, test.getLegacyReportingName(), message);
            System.exit(1);
        }
    }
}
