private_to_first = :first
$loaded << private_to_first << (__FILE__ == $0)
require_relative "nested/second"

module First
  def self.directory = __dir__
end
__END__
Only the main file has DATA.
