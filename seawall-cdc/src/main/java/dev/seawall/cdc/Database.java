package dev.seawall.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the database is. Its URL is kept apart from the options, which hold the password. */
final class Database {
    enum Vendor {
        POSTGRESQL(5432, "postgres", "io.debezium.connector.postgresql.PostgresConnector"),
        MARIADB(3306, "mariadb", "io.debezium.connector.mariadb.MariaDbConnector"),
        MYSQL(3306, "mysql", "io.debezium.connector.mysql.MySqlConnector");

        private final int port;
        private final String artifact;
        private final String connector;

        Vendor(int port, String artifact, String connector) {
            this.port = port;
            this.artifact = artifact;
            this.connector = connector;
        }
    }

    private static final Pattern URL = Pattern.compile(
            "jdbc:(postgresql|mariadb|mysql)://([^/:,@?\\[]+|\\[[^]]+])(?::(\\d{1,5}))?/([^?]+)(?:\\?(.*))?");
    private static final List<String> OLD_TLS_OPTIONS = List.of("useSsl", "requireSsl", "verifyServerCertificate");

    private final Vendor vendor;
    private final String host;
    private final int port;
    private final String name;
    private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Database(String jdbcUrl, Map<String, String> credentials) {
        Matcher url = URL.matcher(requireNonNull(jdbcUrl, "The URL is null"));
        if (!url.matches()) {
            throw new IllegalArgumentException("The database's URL is not understood. Name one server and a database:"
                    + " jdbc:postgresql://host:port/database, or the same with mariadb or mysql.");
        }
        vendor = Vendor.valueOf(url.group(1).toUpperCase(Locale.ROOT));
        host = url.group(2);
        port = url.group(3) == null ? vendor.port : Integer.parseInt(url.group(3));
        name = decoded(url.group(4));
        for (String option : Objects.toString(url.group(5), "").split("&", -1)) {
            String[] parts = option.split("=", 2);
            if (!option.isEmpty()) {
                options.put(parts[0], parts.length == 2 ? decoded(parts[1]) : "true");
            }
        }
        options.putAll(credentials);
        if (!options.containsKey("user")) {
            throw new IllegalArgumentException("The database has no user. Call database(url, user, password).");
        }
        // The binlog has a connection of its own, which would ignore these and go unprotected.
        if (!options.containsKey("sslMode") && OLD_TLS_OPTIONS.stream().anyMatch(this::isOn)) {
            throw new IllegalArgumentException(
                    "The URL asks for TLS with one of " + OLD_TLS_OPTIONS + ". Use sslMode.");
        }
    }

    Vendor vendor() {
        return vendor;
    }

    String name() {
        return name;
    }

    void checkConnector() {
        try {
            Class.forName(vendor.connector, false, Database.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(
                    "Debezium's connector is missing. Add the dependency io.debezium:debezium-connector-"
                            + vendor.artifact + ", in the version of debezium-embedded.",
                    e);
        }
    }

    Properties driverOptions() {
        boolean inSeconds = vendor == Vendor.POSTGRESQL;
        Properties properties = new Properties();
        if (!options.containsKey("connectTimeout")) {
            properties.put("connectTimeout", inSeconds ? "10" : "10000");
        }
        properties.putAll(options);
        return properties;
    }

    Map<String, String> connectorSettings() {
        Map<String, String> settings = new HashMap<>(
                Map.of("connector.class", vendor.connector, "database.hostname", host, "database.port", "" + port));
        if (vendor == Vendor.POSTGRESQL && isOn("ssl")) {
            settings.put("database.sslmode", "verify-full");
        }
        options.forEach((option, value) -> {
            String lowerCase = option.toLowerCase(Locale.ROOT);
            switch (lowerCase) {
                case "user", "password" -> settings.put("database." + lowerCase, value);
                case "sslmode" ->
                    settings.put(
                            vendor == Vendor.POSTGRESQL ? "database.sslmode" : "database.ssl.mode",
                            value.toLowerCase(Locale.ROOT));
                default -> settings.put("driver." + option, value);
            }
        });
        return settings;
    }

    /** The URL without its options. */
    String url() {
        String path = vendor == Vendor.POSTGRESQL ? URLEncoder.encode(name, UTF_8) : name;
        return "jdbc:" + vendor.name().toLowerCase(Locale.ROOT) + "://" + host + ":" + port + "/" + path;
    }

    private boolean isOn(String option) {
        return Boolean.parseBoolean(options.get(option));
    }

    /** As each driver reads its URL: MariaDB's takes no percent escapes. */
    private String decoded(String text) {
        try {
            return vendor == Vendor.MARIADB ? text : URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException withTheTextInItsMessage) {
            throw new IllegalArgumentException("The database's URL has a stray %. Write it as %25.");
        }
    }
}
