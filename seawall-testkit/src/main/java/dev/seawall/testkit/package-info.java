/**
 * Real servers and faulty networks for tests.
 *
 * <p>Every server is a child process on a free loopback port, with a temporary directory of its own. Closing it kills
 * the process and removes the directory, and so does the JVM's exit. Linux and macOS are supported.
 */
@NullMarked
package dev.seawall.testkit;

import org.jspecify.annotations.NullMarked;
