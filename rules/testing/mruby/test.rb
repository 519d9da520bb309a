# A test library for mruby_cpp_test. The cases run when the main file ends.
#
#   test "adds" do
#     assert_equal 2, 1 + 1
#   end
module MRubyTest
  class Failure < Exception; end

  Result = Struct.new(:name, :seconds, :error)

  CASES = []
  XML_ESCAPES = { "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", '"' => "&quot;", "\n" => "&#10;" }.freeze

  # Each case runs in a new instance.
  class Case
    def assert(condition, message = "expected a true value")
      raise Failure, message unless condition
    end

    def assert_equal(expected, actual)
      raise Failure, "expected #{expected.inspect}, got #{actual.inspect}" unless expected == actual
    end

    def assert_raises(error_class)
      yield
    rescue error_class => error
      error
    else
      raise Failure, "expected #{error_class}, but nothing was raised"
    end
  end

  class << self
    # Returns whether any case ran and all of them passed.
    def run
      results = selected.map { |name, body| run_case(name, body) }
      failed = results.select(&:error)
      failed.each { |result| puts "FAIL #{result.name}", details(result.error) }
      puts "no test case matches" if results.empty?
      puts "#{results.size - failed.size} passed, #{failed.size} failed"
      path = ENV["XML_OUTPUT_FILE"]
      File.write(path, junit(results, failed.size)) if path
      failed.empty? && !results.empty?
    end

    private

    # --test_filter keeps the cases whose names contain one of its comma-separated parts.
    def selected
      parts = ENV.fetch("TESTBRIDGE_TEST_ONLY", "").split(",")
      CASES.select { |name, _| parts.empty? || parts.any? { |part| name.include?(part) } }
    end

    def run_case(name, body)
      started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      begin
        Case.new.instance_eval(&body)
      rescue Exception => error
        # Even `exit` must not end the run with cases left untried.
      end
      Result.new(name, Process.clock_gettime(Process::CLOCK_MONOTONIC) - started, error)
    end

    def details(error)
      frames = (error.backtrace || []).reject { |frame| frame.start_with?(__FILE__) }
      ["#{error.message} (#{error.class})", *frames].join("\n  ")
    end

    def junit(results, failures)
      cases = results.map do |result|
        error = result.error
        failure = %(<failure message="#{escape(error.message)}">#{escape(details(error))}</failure>) if error
        %(<testcase name="#{escape(result.name)}" time="#{format("%.3f", result.seconds)}">#{failure}</testcase>\n)
      end
      <<~XML
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites>
        <testsuite name="#{escape(ENV.fetch("TEST_TARGET", $0))}" tests="#{results.size}" failures="#{failures}">
        #{cases.join}</testsuite>
        </testsuites>
      XML
    end

    # XML has no way to write most control characters, or invalid UTF-8.
    def escape(text)
      text.dup.force_encoding("UTF-8").scrub.chars.map do |char|
        XML_ESCAPES[char] || (char.ord < 32 || char.ord.between?(0xFFFE, 0xFFFF) ? "\uFFFD" : char)
      end.join
    end
  end
end

def test(name, &body)
  raise ArgumentError, "test #{name.inspect} has no block" unless body

  MRubyTest::CASES << [name.to_s, body]
end

at_exit { exit 1 unless $! || MRubyTest.run }
