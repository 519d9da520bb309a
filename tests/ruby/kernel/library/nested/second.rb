$loaded << require_relative("../first")
$loaded << require(File.join(File.dirname(__FILE__), "../first"))
return
$loaded << :unreached
