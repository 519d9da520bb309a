# Runs one file of mruby's own test suite. Usage: driver.rb ASSERT_RB TEST_FILE
# Both files are loaded, so a compiled driver has them built in.

module Mrbtest
  FLOAT_TOLERANCE = 1e-10
end

module Kernel
  def t_print(*texts) = print(*texts)
  def _str_match?(pattern, text) = File.fnmatch?(pattern, text, File::FNM_EXTGLOB | File::FNM_DOTMATCH)
end

GEMNAME = "mruby-test".freeze
ARGV.each { |path| load path }
exit(report && $ok_test > 0)
