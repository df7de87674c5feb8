<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.seawall</groupId>
    <artifactId>seawall-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>seawall-bench</artifactId>
  <name>Seawall benchmarks</name>
  <description>Measures Seawall beside its peers.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <jmh.version>1.37</jmh.version>
    <!-- As Spring Boot 4.2.0 has them. -->
    <spring4.data>4.2.0</spring4.data>
    <spring4.framework>7.1.0</spring4.framework>
    <spring4.netty>4.2.20.Final</spring4.netty>
    <errorprone.flags>-Xplugin:ErrorProne -XepExcludedPaths:.*/jmh_generated/.*</errorprone.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot3.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.seawall</groupId>
      <artifactId>seawall-testkit</artifactId>
    </dependency>

    <!-- The peers -->
    <dependency>
      <groupId>org.springframework.data</groupId>
      <artifactId>spring-data-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>com.alicp.jetcache</groupId>
      <artifactId>jetcache-redis-lettuce</artifactId>
      <version>2.7.8</version>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.8.0</version>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson-spring-cache</artifactId>
      <version>4.6.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.fory</groupId>
      <artifactId>fory-core</artifactId>
      <version>1.7.8</version>
    </dependency>

    <!-- The harness -->
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jdk8</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jsr310</artifactId>
    </dependency>
    <!-- The compiler warns without the annotations behind Spring 6's own. -->
    <dependency>
      <groupId>com.google.code.findbugs</groupId>
      <artifactId>jsr305</artifactId>
      <version>3.0.2</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>bench</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <!-- The jars stay apart, so that each tells its own version. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
          <!-- Spring Data Redis 4 cannot share a class path with 3.5. Spring4 loads it from this folder. -->
          <execution>
            <id>spring4</id>
            <phase>process-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/spring4</outputDirectory>
              <artifactItems>
                <item><groupId>org.springframework.data</groupId><artifactId>spring-data-redis</artifactId><version>${spring4.data}</version></item>
                <item><groupId>org.springframework.data</groupId><artifactId>spring-data-commons</artifactId><version>${spring4.data}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-core</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-beans</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-aop</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-expression</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-context</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-context-support</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-tx</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>org.springframework</groupId><artifactId>spring-jdbc</artifactId><version>${spring4.framework}</version></item>
                <item><groupId>commons-logging</groupId><artifactId>commons-logging</artifactId><version>1.3.5</version></item>
                <item><groupId>io.lettuce</groupId><artifactId>lettuce-core</artifactId><version>7.8.0.RELEASE</version></item>
                <item><groupId>io.projectreactor</groupId><artifactId>reactor-core</artifactId><version>3.9.0</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-common</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-buffer</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-transport</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-transport-native-unix-common</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-handler</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-codec-base</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-codec-dns</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-resolver</artifactId><version>${spring4.netty}</version></item>
                <item><groupId>io.netty</groupId><artifactId>netty-resolver-dns</artifactId><version>${spring4.netty}</version></item>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.seawall.bench.Bench</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
            </manifest>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
